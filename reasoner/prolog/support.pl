:- encoding(utf8).
:- module(support, [supporting/3, licence/5]).
:- set_prolog_flag(optimise, true).

/** <module> Structural support: whether a value may be carried over

The analog must be like the target in something that the quantity depends on.
The terms are those of likeness.pl.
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

%!  licence(+Quantity, +Supporting, +Candidates:list, +Overlap, -Licence) is det.
%   Candidates are those of one case. Licence is licensed(Id, Pinned, Support), where Support
%   is how far the supporting attributes agree, from 0 to 1; or else refused(Id, Why).
licence(Quantity, Supporting, Candidates, overlap(Partner, Agreements, Relations), Licence) :-
    support(Supporting, Agreements, Support),
    Candidates = [candidate(First, _, _)|_],
    (   memberchk(candidate(Id, true, _), Candidates)
    ->  Licence = licensed(Id, true, Support)
    ;   var(Partner)
    ->  Licence = refused(First, nothing_in_common)
    ;   memberchk(candidate(Id, _, like(_, entity(Partner, _), _)), Candidates)
    ->  supported(Quantity, Supporting, Support, Relations, Id, Licence)
    ;   Licence = refused(First, counterpart_lacks_value(Partner, Quantity))
    ).

supported(Quantity, Supporting, Support, Relations, Id, Licence) :-
    (   Support > 0
    ->  Licence = licensed(Id, false, Support)
    ;   Supporting = stated(_, _)
    ->  Licence = refused(Id, unsupported(Quantity))
    ;   Relations \== []
    ->  Licence = licensed(Id, false, 0)
    ;   Licence = refused(Id, nothing_in_common)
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
