:- encoding(utf8).
:- module(reasons, [reasons/4]).
:- set_prolog_flag(optimise, true).

/** <module> What sets an analog apart from the rest of the library

An attribute's Scale is levels(Ranges) for a quantity, and names(Ranges) for any other. Each
range(From, To, Likeness, Share) is a span of codes that holds the target's: Likeness says what two
values in it have in common, and Share is the part of the known cases that lie in it. An attribute
that the quantity is not shown to depend on has no ranges.
*/

%   What more than this share of the library has in common with the target singles out nothing.
commonplace(0.5).
%   A likeness with less than this share of the strongest one's force is not worth giving.
faint(0.1).
most_likenesses(3).

%!  reasons(+Quantity, +Attributes, +Overlap, -Reasons:list) is det.
%   The deepest relation that the two share, and the likenesses that did most to bring the analog
%   ahead of other cases. A reason is shared(Fact) or alike(Likeness, Label, Tie, Quantity).
reasons(Quantity, Attributes, overlap(_, Agreements, Relations), Reasons) :-
    convlist(likeness(Quantity, Attributes), Agreements, Likenesses),
    sort(1, @>=, Likenesses, Strongest),
    most_likenesses(Most),
    findall(Reason, limit(Most, telling(Strongest, Reason)), Alike),
    findall(Relation, ( member(Relation, Relations), Relation = e(_, _, plain) ), Plain),
    ( last(Plain, Deepest) -> Reasons = [shared(Deepest)|Alike] ; Reasons = Alike ).

likeness(Quantity, Attributes, agreement(Score, Number, Theirs, _), Force-alike(Likeness, Label, Tie, Quantity)) :-
    arg(Number, Attributes, attribute(Label, _, Scale, Tie)),
    arg(1, Scale, Ranges),
    commonplace(Common),
    once(( member(range(From, To, Likeness, Share), Ranges), Share =< Common, between(From, To, Theirs) )),
    Force is Score * (1 - Share).

telling(Strongest, Reason) :-
    Strongest = [Best-_|_],
    faint(Faint),
    member(Force-Reason, Strongest),
    Force > Faint * Best.
