:- encoding(utf8).
:- module(reasons, [reasons/4, shared_structure/3]).
:- set_prolog_flag(optimise, true).

/** <module> What sets an analog apart from the rest of the library

An attribute's Scale is levels(Ranges) for a quantity, and names(Ranges) for any other. Each
range(From, To, Likeness, Share) is a span of codes that holds the target's: Likeness says what two
values in it have in common, and Share is the part of the known cases that lie in it. An attribute
that the quantity is not shown to depend on has no ranges.

An effect of structure is a list of telling(Facts, Shape, WithShape, WithFacts), the best first.
Facts are one of the target's facts, or two that share an entity, and Shape is what it is of them
that bears on the quantity. WithShape names the candidates that have that shape, and WithFacts
those that have the very same facts of their own entities.
*/

%   What more than this share of the library has in common with the target singles out nothing.
commonplace(0.5).
%   A likeness with less than this share of the strongest one's force is not worth giving.
faint(0.1).
most_likenesses(3).

%!  shared_structure(+Effects:list, +Analog, -Reasons:list) is det.
%   For each effect, the best that the analog shares of it: shared(Fact), or only shared_shape(Shape).
shared_structure(Effects, Analog, Reasons) :-
    convlist(shared_effect(Analog), Effects, Found),
    list_to_set(Found, Reasons).

shared_effect(Analog, Effect, Reason) :-
    once(( member(telling(Facts, Shape, WithShape, WithFacts), Effect), memberchk(Analog, WithShape) )),
    (   memberchk(Analog, WithFacts)
    ->  conjunction(Facts, Fact), Reason = shared(Fact)
    ;   Reason = shared_shape(Shape)
    ).

conjunction(Facts, Fact) :-
    ( Facts = [Only] -> Fact = Only ; Fact = e("and", Facts, plain) ).

%!  reasons(+Quantity, +Attributes, +Agreements:list, -Reasons:list) is det.
%   The likenesses that did most to bring the analog ahead of other cases, each as
%   alike(Likeness, Label, Tie, Quantity).
reasons(Quantity, Attributes, Agreements, Reasons) :-
    convlist(likeness(Quantity, Attributes), Agreements, Likenesses),
    sort(1, @>=, Likenesses, Strongest),
    most_likenesses(Most),
    findall(Reason, limit(Most, forceful(Strongest, Reason)), Reasons).

likeness(Quantity, Attributes, agreement(Score, Number, Theirs, _), Force-alike(Likeness, Label, Tie, Quantity)) :-
    arg(Number, Attributes, attribute(Label, _, Scale, Tie)),
    arg(1, Scale, Ranges),
    commonplace(Common),
    once(( member(range(From, To, Likeness, Share), Ranges), Share =< Common, between(From, To, Theirs) )),
    Force is Score * (1 - Share).

forceful(Strongest, Reason) :-
    Strongest = [Best-_|_],
    faint(Faint),
    member(Force-Reason, Strongest),
    Force > Faint * Best.
