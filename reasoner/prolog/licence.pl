:- encoding(utf8).
:- module(licence, [supporting/3, licence/4, reasons/3]).
:- set_prolog_flag(optimise, true).

/** <module> Which analogs may lend their value, and why

A value is carried over only on structural support: the analog must be like the
target in something that the quantity depends on. The terms are those of estimate.pl.
*/

%!  supporting(+Attributes, +TargetFacts:list, -Supporting) is det.
%   Supporting is stated(Numbers, Weight) if an author tied any of the target's known
%   attributes to the quantity, and otherwise learned(Weight), for all of them.
supporting(Attributes, Facts, Supporting) :-
    findall(Number-Relevance,
            ( member(e(Number, _, _), Facts), arg(Number, Attributes, attribute(_, Relevance, _, stated(_))) ),
            Stated),
    (   Stated == []
    ->  aggregate_all(sum(Relevance), ( member(e(_, _, Grade), Facts), arg(2, Grade, Relevance) ), Weight),
        Supporting = learned(Weight)
    ;   pairs_keys_values(Stated, Numbers, Relevances),
        sum_list(Relevances, Weight),
        Supporting = stated(Numbers, Weight)
    ).

%!  licence(+Supporting, +Entities:list, +Overlap, -Licence) is det.
%   Licence is licensed(Support), where Support is how far the supporting attributes
%   agree, from 0 to 1; or else it says why the case may not lend.
licence(Supporting, Entities, overlap(Partner, Agreements, Relations), Licence) :-
    support(Supporting, Agreements, Support),
    (   var(Partner)
    ->  Licence = nothing_in_common
    ;   \+ memberchk(entity(Partner, _), Entities)
    ->  Licence = counterpart_lacks_value(Partner)
    ;   Support > 0
    ->  Licence = licensed(Support)
    ;   Supporting = stated(_, _)
    ->  Licence = unsupported
    ;   Relations \== []
    ->  Licence = licensed(0)
    ;   Licence = nothing_in_common
    ).

support(learned(Weight), Agreements, Support) :-
    foldl(add_share(Weight), Agreements, 0, Support).
support(stated(Numbers, Weight), Agreements, Support) :-
    include(about(Numbers), Agreements, Supported),
    support(learned(Weight), Supported, Support).

about(Numbers, agreement(_, Number, _, _)) :-
    memberchk(Number, Numbers).

add_share(Weight, agreement(Score, _, _, _), Sum0, Sum) :-
    Sum is Sum0 + Score / Weight.

%!  reasons(+Attributes, +Overlap, -Reasons:list) is det.
%   The deepest relation that the two share, and the three likenesses that count most.
%   A reason is `pinned`, shared(Fact) or alike(Likeness, Label, Tie).
reasons(Attributes, pinned(Overlap), [pinned|Reasons]) :-
    !,
    reasons(Attributes, Overlap, Reasons).
reasons(Attributes, Agreements-Relations, Reasons) :-
    sort(1, @>=, Agreements, Strongest),
    findall(Reason, limit(3, ( telling(Strongest, Agreement), reason(Attributes, Agreement, Reason) )), Alike),
    (   last(Relations, Deepest)
    ->  Reasons = [shared(Deepest)|Alike]
    ;   Alike == [], Strongest = [agreement(_, Number, _, _)|_]
    ->  arg(Number, Attributes, attribute(Label, _, _, Tie)),
        Reasons = [alike(nearest, Label, Tie)]
    ;   Reasons = Alike
    ).

telling(Strongest, Agreement) :-
    Strongest = [agreement(Best, _, _, _)|_],
    member(Agreement, Strongest),
    arg(1, Agreement, Score),
    Score >= Best / 12.

reason(Attributes, agreement(_, Number, Theirs, Ours), alike(Likeness, Label, Tie)) :-
    arg(Number, Attributes, attribute(Label, _, Scale, Tie)),
    once(likeness(Scale, Theirs, Ours, Likeness)).

likeness(names(Value), Same, Same, value(Value)).
likeness(coarse(Band), Same, Same, band(Band)).
likeness(levels(_, Stretches), Theirs, Ours, stretch(Stretch)) :-
    range_of(Stretches, Theirs, Stretch),
    range_of(Stretches, Ours, Stretch).
likeness(levels(Bands, _), Theirs, Ours, band(Band)) :-
    range_of(Bands, Theirs, Band),
    range_of(Bands, Ours, Band).
likeness(levels(_, _), Theirs, Ours, close) :-
    abs(Theirs - Ours) =< 150.

range_of(Ranges, Code, Text) :-
    aggregate_all(max(From, Each), ( member(From-Each, Ranges), From =< Code ), max(_, Found)),
    Text = Found.
