:- use_module('../../reasoner/prolog/recall').
:- use_module('../../reasoner/prolog/proportion').
:- use_module('../../reasoner/prolog/wording').
:- begin_tests(theories).

levels(Cutoff, Pinned, Levels) :-
    Chunks = [chunk(faint, 0, 0, 5, 0), chunk(recent, 1, 0, 2, 0), chunk(tied, 0, 1, 1, -1), chunk(near, 0, 0, 0, 0)],
    recalled(Chunks, 3, Cutoff, Pinned, Recalled),
    findall(Id-Level, member(recalled(Id, Level, _), Recalled), Levels).

test(the_most_active_come_first_and_ties_keep_their_order, Levels == [near-0, recent- -1, tied- -1]) :-
    levels(none, [], Levels).
test(the_cutoff_spares_only_a_pinned_chunk, Levels == [faint-0, near-0]) :-
    levels(-0.5, [faint], Levels).

chosen(Wanted, Pinned, Ids) :-
    Triples = [triple(far, 0.9, 1, none), triple(tied, 0.2, 1, none), triple(also, 0.2, 1, none), triple(best, 0.0, 2, none)],
    best_triples(Triples, Wanted, Pinned, Chosen),
    pairs_keys(Chosen, Ids).

test(a_triple_counts_for_all_that_it_stands_for, Ids == [best]) :-
    chosen(2, [], Ids).
test(ties_with_the_last_are_heard, Ids == [far, best, tied, also]) :-
    chosen(3, [far], Ids).

test(wording_leaves_out_terms_that_are_zero, Codes == `its activation is -1.000, from a mismatch of 2.000, base level 1.000`) :-
    phrase(reason(active(-1, 1, 0, 2, 0), _), Codes).

:- end_tests(theories).
