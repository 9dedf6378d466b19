:- encoding(utf8).
:- module(reasons, [reasons/4]).
:- set_prolog_flag(optimise, true).

/** <module> Why an analog was chosen

An attribute's Scale says how the target's value may be described. It is levels(Ranges) for a
quantity, where each range is range(From, To, Likeness) over fine levels; or names(Likeness).
*/

%!  reasons(+Quantity, +Attributes, +Overlap, -Reasons:list) is det.
%   The deepest relation that the two share, and the three likenesses that count most.
%   A reason is shared(Fact) or alike(Likeness, Label, Tie, Quantity).
reasons(Quantity, Attributes, overlap(_, Agreements, Relations), Reasons) :-
    sort(1, @>=, Agreements, Strongest),
    findall(Reason, limit(3, ( telling(Strongest, Agreement), reason(Quantity, Attributes, Agreement, Reason) )), Alike),
    (   last(Relations, Deepest)
    ->  Reasons = [shared(Deepest)|Alike]
    ;   Alike == [], Strongest = [agreement(_, Number, _, _)|_]
    ->  arg(Number, Attributes, attribute(Label, _, _, Tie)),
        Reasons = [alike(nearest, Label, Tie, Quantity)]
    ;   Reasons = Alike
    ).

telling(Strongest, Agreement) :-
    Strongest = [agreement(Best, _, _, _)|_],
    member(Agreement, Strongest),
    arg(1, Agreement, Score),
    Score >= Best / 12.

reason(Quantity, Attributes, agreement(_, Number, Theirs, Ours), alike(Likeness, Label, Tie, Quantity)) :-
    arg(Number, Attributes, attribute(Label, _, Scale, Tie)),
    once(likeness(Scale, Theirs, Ours, Likeness)).

likeness(names(Likeness), Same, Same, Likeness).
likeness(levels(Ranges), Theirs, _, Likeness) :-
    member(range(From, To, Likeness), Ranges),
    between(From, To, Theirs).
