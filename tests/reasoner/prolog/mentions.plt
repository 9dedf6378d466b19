:- use_module('../../../reasoner/prolog/mentions').
:- use_module('../../../reasoner/prolog/rule_files').
:- begin_tests(mentions).

mentions(Text, Kind, Found) :-
    read_rules(Text, Rules),
    findall(Mention, ( member(Rule, Rules), mention(Rules, Rule, [Kind|Mention]) ), Found).

test(a_helper_that_ignores_the_target_leaves_a_rule_blind, Found == [["delete", "old"]]) :-
    mentions("exclude(old, T, A) :- aged(T, A). aged(_, A) :- value(A, age, 90).", rule, All),
    findall([Kind, Name], ( member([Kind, Name], All), Kind \== "aged" ), Found).

test(what_helpers_read_of_the_target_is_needed, Found == [["town", "far"]]) :-
    mentions("exclude(far, T, A) :- apart(T, A). apart(X, Y) :- value(X, town, _), value(Y, age, _), apart(Y, X).",
             needs, Found).

test(constants_that_a_value_is_tested_against, Found == [["town", null], ["town", "ames"], ["town", "boone"]]) :-
    mentions("exclude(near, _, A) :- value(A, town, T), memberchk(T, [ames, boone]).", attribute, Found).

test(data_is_respelt_but_names_and_goals_are_not, Rule =@= rule(exclude('Ames', _, A), (true, value(A, town, ames)), 1)) :-
    read_rules("exclude('Ames', _, A) :- true, value(A, town, 'Ames').", [Written]),
    list_to_assoc(['Ames'-ames, true-yes], Spellings),
    respelt(Spellings, Written, Rule).

:- end_tests(mentions).
