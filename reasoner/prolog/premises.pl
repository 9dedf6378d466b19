:- encoding(utf8).
:- module(premises, [deriver/3]).
:- use_module(rule_files).

/** <module> What a deriving clause may read, found without running it

A fact is hidden with whatever it may have been derived from, so this errs on the side of too much.
A premise is [Predicate, Name, Own, Negative]. Predicate is value, isa or rdf, and Name is the attribute, class or
property, or null if it may be any. Own is true if it is read of the case in the head. Negative is true if the
clause may conclude something from its absence.

    ?- Rule = rule(isa(C, inland), \+ isa(C, coastal), 1), deriver([Rule], Rule, Deriver).
    Deriver = ["isa", "inland", null, [["isa", "coastal", true, true]]].
*/

%!  deriver(+Rules:list, +Rule, -Deriver:list) is semidet.
%   Deriver is [Predicate, Name, Case, Premises], where Case is null unless the head names one. Fails for other rules.
deriver(Rules, Rule, Deriver) :-
    copy_term(Rule, rule(Head, Body, _)),
    deriving(Head),
    Head =.. [Predicate, Case, Name|_],
    maplist(text, [Predicate, Name, Case], Texts),
    ( var(Case) -> Case = own(case) ; true ),
    findall(Premise, in_clause(Body, Rules, [], false, Premise), All),
    sort(All, Premises),
    append(Texts, [Premises], Deriver).

text(Term, Text) :-
    ( atomic(Term) -> atom_string(Term, Text) ; Text = null ).

in_clause(Body, Rules, Callers, Negative0, Premise) :-
    ( goal_in(Body, Goal), Goal == ! -> Negative = true ; Negative = Negative0 ),
    premise(Body, Rules, Callers, Negative, Premise).

premise((A, B), Rules, Callers, Negative, Premise) :-
    !,
    (   premise(A, Rules, Callers, Negative, Premise)
    ;   narrowed(A), premise(B, Rules, Callers, Negative, Premise)
    ).
premise((If -> Then), Rules, Callers, Negative, Premise) :-
    !,
    ( premise(If, Rules, Callers, true, Premise) ; premise(Then, Rules, Callers, Negative, Premise) ).
premise(Goal, Rules, Callers, Negative0, Premise) :-
    control(Goal, Inner),
    !,
    ( Goal = (_ ; _) -> Negative = Negative0 ; Negative = true ),
    member(Each, Inner),
    premise(Each, Rules, Callers, Negative, Premise).
premise(Goal, Rules, Callers, Negative, Premise) :-
    helper(Goal),
    \+ \+ ( functor(Goal, Name, Arity), functor(Head, Name, Arity), memberchk(rule(Head, _, _), Rules) ),
    !,
    mapargs(abstracted, Goal, Call),
    \+ ( member(Caller, Callers), Caller =@= Negative-Call ),
    copy_term(Negative-Call, Called),
    member(Rule, Rules),
    copy_term(Rule, rule(Call, Body, _)),
    in_clause(Body, Rules, [Called|Callers], Negative, Premise).
premise(Goal, _, _, Negative, [Predicate, Name, Own, Negative]) :-
    Goal =.. [Functor, Case, Key|_],
    memberchk(Functor, [value, isa, rdf]),
    maplist(text, [Functor, Key], [Predicate, Name]),
    ( Case == own(case) -> Own = true ; Own = false ).

%   After member(Attribute, [length, width]), the attribute is one of those two.
narrowed(Goal) :-
    ( Goal = member(Each, List), var(Each), is_list(List), ground(List), List \== [] -> member(Each, List) ; true ).

%   Structures are forgotten, so that a recursive helper has only so many different calls.
abstracted(Argument, Abstract) :-
    ( ( atom(Argument) ; Argument == own(case) ) -> Abstract = Argument ; true ).
