:- use_module('../../../reasoner/prolog/licence').
:- begin_tests(theories).

candidates(Evidence, Pinned, Candidates) :-
    findall(candidate(Id, Flag, Own),
            ( member(Id-Own, Evidence), ( memberchk(Id, Pinned) -> Flag = true ; Flag = false ) ),
            Candidates).

costs(Cutoff, Pinned, Costs) :-
    candidates([faint-chunk(0, 0, 5, 0), recent-chunk(1, 0, 2, 0), tied-chunk(0, 1, 1, -1), near-chunk(0, 0, 0, 0)],
               Pinned, Candidates),
    license([search(recall(Cutoff), 3, Candidates)], Analogs, []),
    findall(Id-Cost, ( member(Analog, Analogs), _{id: Id, cost: Cost} :< Analog ), Costs).

test(the_most_active_come_first_and_ties_keep_their_order, Costs == [near-0, recent-1, tied-1]) :-
    costs(none, [], Costs).
test(the_cutoff_spares_only_a_pinned_chunk, Costs == [faint-0, near-0]) :-
    costs(-0.5, [faint], Costs).

chosen(Wanted, Pinned, Ids) :-
    candidates([ far-triple(0.9, 1, none), tied-triple(0.2, 1, none), also-triple(0.2, 1, none),
                 best-triple(0.0, 2, none)
               ], Pinned, Candidates),
    license([search(proportion, Wanted, Candidates)], Analogs, []),
    maplist(get_dict(id), Analogs, Ids).

test(a_triple_counts_for_all_that_it_stands_for, Ids == [best]) :-
    chosen(2, [], Ids).
test(ties_with_the_last_are_heard, Ids == [far, best, tied, also]) :-
    chosen(3, [far], Ids).

:- end_tests(theories).
