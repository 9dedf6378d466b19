:- use_module('../../../reasoner/prolog/numbers').

:- begin_tests(numbers).

test(holds, forall(member(Goal,
                          [ 3.0 == 3, 3.0 == 3.0, f([3.0, _]) = f([3, a]), 3.5 \= 3, _ \== 3, '3' = 3, yes == 1, [] \= 0,
                            memberchk(32.0, [30, 32]), 33 is 32.0 + 1, between(1, 5, 2.5), between(1.0, 2.0, 2),
                            length([a, b], 2.0), nth1(2.0, [1, 2], 2.0), sum_list([1.0, 2.0], 3), max_list([1.0], 1),
                            sub_atom(abc, 1.0, 1, _, b), 32.0 mod 2 =:= 0, 7.5 mod 2 =:= 1.5, 2024.5 // 10 =:= 202
                          ]))) :-
    once(called(Goal)).

test(fails, [forall(member(Goal, [3.0 \= 3, 3.0 \== 3, _ == 3, a = 3, '03' = '3', between(1, 2, 2.5)])), fail]) :-
    called(Goal).

test(arithmetic_keeps_its_types, Numbers == [3.5, 2, 2.0, 3.0, 1.5]) :-
    maplist(evaluated, [7 / 2, 4 / 2, 4.0 / 2, float(3), 32.0 // 10 / 2], Numbers).

:- end_tests(numbers).
