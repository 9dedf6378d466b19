:- use_module('../../../reasoner/prolog/interpreter').
:- use_module('../../../reasoner/prolog/premises').
:- use_module('../../../reasoner/prolog/rule_files').
:- use_module('../../../reasoner/prolog/knowledge/goals', [read_goal/3, check_goal/1]).
:- use_module('../../../reasoner/prolog/knowledge/wording').

size(Goal, [fact(Goal)|Rest], Rest) :- member(Goal, [size(a, 1), size(b, 2)]).

:- table wins/1.
wins(a) :- \+ settled(wins(a)).

:- begin_tests(interpreter).

test(a_proof_keeps_its_premises, all(Premises == [[fact(size(b, 2)), test(2 > 1), absent(size(c, 2))]])) :-
    proved(size, (size(_, S), S > 1, \+ size(c, S)), Premises, []).

test(findall_rests_on_all_that_it_found, Sizes-Premises == [1, 2]-[fact(size(a, 1)), fact(size(b, 2))]) :-
    proved(size, findall(S, size(_, S), Sizes), Premises, []).

test(a_cut_prunes, all(Case == [a])) :-
    proved(size, (size(Case, _), !), _, []).

test(a_negation_may_not_wait_for_its_own_table, throws(unstratified)) :-
    wins(a).

:- end_tests(interpreter).

:- begin_tests(premises).

premises(Text, Premises) :-
    read_rules(Text, [Rule|Rules]),
    once(deriver([Rule|Rules], Rule, [_, _, _, Premises])).

test(a_neighbour_s_value_is_not_the_case_s_own, Found == [["value", "next", true, false], ["value", "size", false, false]]) :-
    premises("value(C, beside, S) :- value(C, next, N), value(N, size, S).", Found).

test(a_recursive_helper_may_change_the_attribute, Found == [["value", "a", true, false], ["value", "b", true, false]]) :-
    premises("isa(C, k) :- has(C, a). has(C, A) :- value(C, A, _) ; has(C, b).", Found).

test(a_list_narrows_the_attribute, Found == [["value", "a", true, true], ["value", "b", true, true]]) :-
    premises("value(C, n, N) :- findall(V, (member(A, [a, b]), value(C, A, V)), Vs), length(Vs, N).", Found).

test(a_negated_list_does_not, Found == [["value", null, true, false]]) :-
    premises("isa(C, k) :- value(C, A, _), \\+ member(A, [a]).", Found).

test(a_cut_concludes_from_absence, Found == [["isa", "j", true, true]]) :-
    premises("isa(C, k) :- isa(C, j), !.", Found).

test(a_table_with_modes_is_refused, throws(rule_error(1, _))) :-
    read_rules(":- table far(_, min).", _).

:- end_tests(premises).

:- begin_tests(goals).

test(the_full_stop_is_optional, Goal-Bindings =@= isa(X, k)-['X'=X]) :-
    read_goal("?- isa(X, k) % which?", Goal, Bindings).

test(why_hides_no_other_goal, throws(refused(_))) :-
    check_goal(why((true, \+ halt))).

test(premises_are_indented, Text == "a has high size among all cases, as CARVE learned (from 20,000 up):\n  a has size 1,234,568, as stated.\n") :-
    phrase(explanation([placed(level(a, size, all, high), learned, 20000.0, none, [stated(value(a, size, 1234567.8))])]), Codes),
    string_codes(Text, Codes).

test(text_cannot_drive_the_terminal, Codes == `?[2J belongs to k, as stated.\n`) :-
    phrase(explanation([stated(isa('\e[2J', k))]), Codes).

:- end_tests(goals).
