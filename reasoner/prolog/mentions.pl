:- encoding(utf8).
:- module(mentions, [mention/3, looks_at_target/2]).
:- use_module(library(occurs), [contains_var/2]).
:- use_module(premises).
:- use_module(rule_files).

/** <module> What users' rules speak of, found without running them

A mention is [Kind, Subject, Detail]:

  - [rule, Functor, Name]: a clause that is a rule; a blind `exclude` counts as a `delete`
  - [quantity, Name, null] and [derived, Name, null]
  - [about, Quantity, null], where each rule on the line names the quantity that it is for
  - [attribute, Name, Value], where Value is null unless the rule compares the attribute with it
  - [class, Name, null], where a rule asks who belongs to it; Name is null if it may be any
  - [helper, Name, Arity], for a clause that is there to be called, and [calls, Name, Arity] for a call of one
  - [judges_by, Name, null], where a rule that derives no facts may read that attribute or class
  - [any_attribute, null, null] and [case_name, Name, null], where a rule may read those
  - [needs, Attribute, RuleName], where a rule reads that attribute of the target

    ?- Rule = rule(exclude(old, T, _), value(T, age, 90), 1), mention([Rule], Rule, [needs|Mention]).
    Mention = ["age", "old"].
*/

%!  mention(+Rules:list, +Rule, -Mention:list) is nondet.
mention(Rules, Rule, [Kind, Subject, Detail]) :-
    mentioned(Rules, Rule, Kind, One, Other),
    maplist(plain, [One, Other], [Subject, Detail]).

plain(Term, Json) :-
    (   var(Term) -> Json = null
    ;   number(Term) -> Json = Term
    ;   format(string(Json), "~W", [Term, [max_depth(6)]])
    ).

mentioned(Rules, Rule, rule, Kind, Name) :-
    Rule = rule(Head, _, _),
    Head =.. [Functor, Name|_],
    ( Functor == exclude, \+ looks_at_target(Rules, Rule) -> Kind = delete ; Kind = Functor ).
mentioned(_, rule(Head, _, _), helper, Name, Arity) :-
    helper(Head),
    functor(Head, Name, Arity).
mentioned(Rules, rule(_, Body, _), calls, Name, Arity) :-
    goal_in(Body, Goal),
    helper(Goal),
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    memberchk(rule(Head, _, _), Rules).
mentioned(_, rule(Head, _, _), Kind, Subject, Detail) :-
    in_head(Head, Kind, Subject, Detail),
    atomic(Subject).
mentioned(Rules, rule(Head, _, Line), about, Quantity, _) :-
    in_head(Head, _, _, _),
    \+ ( member(rule(Other, _, Line), Rules), \+ ( in_head(Other, _, _, _), arg(2, Other, Its), atom(Its) ) ),
    arg(2, Head, Quantity).
mentioned(_, rule(_, Body, _), Kind, Subject, Detail) :-
    goal_in(Body, Goal),
    in_goal(Goal, Body, Kind, Subject, Detail).
mentioned(Rules, rule(Head, Body, _), needs, Attribute, Name) :-
    target_in(Head, Target),
    arg(1, Head, Name),
    reads(Rules, [], Body, Target, Attribute),
    atom(Attribute).
mentioned(Rules, rule(Head, Body, _), judges_by, Name, _) :-
    \+ deriving(Head),
    \+ helper(Head),
    (   Head = adjust(_, _, Name, _, _), atom(Name)
    ;   deriver(Rules, rule(isa(_, _), Body, _), [_, _, _, Premises]), member([_, Name|_], Premises), Name \== null
    ).
mentioned(_, rule(adjust(Name, _, Attribute, _, _), _, _), needs, Attribute, Name) :-
    atom(Attribute).

in_head(adjust(_, Quantity, _, _, _), quantity, Quantity, _).
in_head(adjust(_, _, Attribute, Value, _), attribute, Attribute, Value).
in_head(at_least(_, Quantity, _, _), quantity, Quantity, _).
in_head(at_most(_, Quantity, _, _), quantity, Quantity, _).
in_head(derive(_, Quantity, _), derived, Quantity, _).

in_goal(quantity(Name), _, quantity, Name, _) :-
    atomic(Name).
in_goal(name_of(_, Name), Body, case_name, Written, _) :-
    ( Written = Name ; compared_with(Body, Name, Written) ).
in_goal(isa(_, Class), _, class, Class, _).
in_goal(value(_, Attribute, _), _, any_attribute, _, _) :-
    var(Attribute).
in_goal(value(_, Attribute, Value), Body, attribute, Attribute, Written) :-
    atomic(Attribute),
    ( Written = Value ; compared_with(Body, Value, Written) ).

%   Body tests whether Variable is the constant Written.
compared_with(Body, Variable, Written) :-
    var(Variable),
    goal_in(Body, Goal),
    Goal =.. [Test, One, Other],
    (   memberchk(Test, [=, \=, ==, \==])
    ->  ( One == Variable -> Written = Other ; Other == Variable, Written = One )
    ;   memberchk(Test, [member, memberchk]), One == Variable, is_list(Other), member(Written, Other)
    ),
    atomic(Written).

%!  looks_at_target(+Rules:list, +Rule) is semidet.
%   Whether what Rule says may depend on the target.
looks_at_target(Rules, rule(Head, Body, _)) :-
    target_in(Head, Target),
    \+ \+ reads(Rules, [], Body, Target, _).

%   Body reads Attribute of Case, here or in a predicate that it calls. Attribute is unbound for any other use.
reads(Rules, Callers, Body, Case, Attribute) :-
    goal_in(Body, Goal),
    contains_var(Case, Goal),
    functor(Goal, Name, Arity),
    (   Goal = value(_, Written, _)
    ->  ( Attribute = Written ; compared_with(Body, Written, Attribute) )
    ;   helper(Goal), functor(Head, Name, Arity), memberchk(rule(Head, _, _), Rules)
    ->  \+ memberchk(Name/Arity, Callers),
        member(Clause, Rules),
        copy_term(Clause, rule(Goal, Inner, _)),
        reads(Rules, [Name/Arity|Callers], Inner, Case, Attribute)
    ;   true
    ).
