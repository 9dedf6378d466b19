:- encoding(utf8).
:- module(rules, [fired/4, formula_parts/2, formula_value/3]).
:- use_module(rule_files).

/** <module> Interpreting users' rules

A world is world(Rules, Quantity, Attributes). A case is case(Name, Values), where Values holds
Attribute-Value. Names and text, in cases and rules alike, are atoms that rules.py has folded.
Whatever goes wrong is thrown as rule_error(Line, Message).
*/

inference_limit(2_000_000).

%!  fired(+World, ?Head, +Template, -Results:list) is det.
%   Results holds Template for the first proof of each rule with that Head.
fired(World, Head, Template, Results) :-
    World = world(Rules, _, _),
    findall(Template, ( member(Rule, Rules), copy_term(Rule, rule(Own, Body, Line)), meets(World, Line, Own, Head), proved(World, Line, Body) ), Results).

%   Arguments marked text(Value) match as value/3 would match them.
meets(World, Line, Own, Head) :-
    Own =.. [Kind|Arguments],
    Head =.. [Kind|Wanted],
    maplist(meets_argument(World, Line), Wanted, Arguments).

meets_argument(World, Line, Wanted, Argument) :-
    (   nonvar(Wanted), Wanted = text(Value)
    ->  same_value(Argument, Value)
    ;   nonvar(Wanted), Wanted = attribute(Name)
    ->  catch(known_attribute(World, Argument), unknown(Message), throw(rule_error(Line, Message))), Name = Argument
    ;   Argument = Wanted
    ).

proved(World, Line, Body) :-
    inference_limit(Limit),
    catch(call_with_inference_limit(once(clause_body(Body, World)), Limit, Outcome), Error, explain(Line, Error)),
    ( Outcome == inference_limit_exceeded -> explain(Line, endless) ; true ).

explain(Line, unknown(Message)) :- !, throw(rule_error(Line, Message)).
explain(Line, error(type_error(evaluable, Name/0), _)) :-
    !,
    refuse(Line, "this rule takes ~w for a number. To test names or ratings, list them with member/2.", [Name]).
explain(Line, error(Formal, _)) :-
    Formal \= resource_error(_),
    !,
    refuse(Line, "this rule raised ~W.", [Formal, [max_depth(6)]]).
explain(Line, _) :-
    refuse(Line, "this rule does not end, and was stopped.", []).

clause_body(Body, World) :-
    prolog_current_choice(Choice),
    solve(Body, World, Choice).

solve((A, B), World, Choice) :- !, solve(A, World, Choice), solve(B, World, Choice).
solve((If -> Then ; Else), World, Choice) :- !,
    ( clause_body(If, World) -> solve(Then, World, Choice) ; solve(Else, World, Choice) ).
solve((A ; B), World, Choice) :- !, ( solve(A, World, Choice) ; solve(B, World, Choice) ).
solve((If -> Then), World, Choice) :- !, ( clause_body(If, World) -> solve(Then, World, Choice) ).
solve(\+ A, World, _) :- !, \+ clause_body(A, World).
solve(once(A), World, _) :- !, once(clause_body(A, World)).
solve(forall(A, B), World, _) :- !, forall(clause_body(A, World), clause_body(B, World)).
solve(findall(Template, A, All), World, _) :- !, findall(Template, clause_body(A, World), All).
solve(!, _, Choice) :- !, prolog_cut_to(Choice).
solve(value(Case, Attribute, Value), World, _) :- !,
    is_case(Case, _, Values),
    (   var(Attribute)
    ->  member(Attribute-Known, Values)
    ;   known_attribute(World, Attribute), memberchk(Attribute-Known, Values)
    ),
    same_value(Value, Known).
solve(name_of(Case, Value), _, _) :- !, is_case(Case, Name, _), same_value(Value, Name).
solve(quantity(Name), world(_, Quantity, _), _) :- !, same_value(Name, Quantity).
solve(Goal, _, _) :- functor(Goal, Name, Arity), allowed(Name/Arity), !, call(Goal).
solve(Goal, World, _) :-
    World = world(Rules, _, _),
    prolog_current_choice(Choice),
    member(Rule, Rules),
    \+ Rule \= rule(Goal, _, _),
    copy_term(Rule, rule(Goal, Body, _)),
    solve(Body, World, Choice).

is_case(Case, Name, Values) :-
    (   nonvar(Case), Case = case(Name, Values)
    ->  true
    ;   throw(unknown("value/3 and name_of/2 take a case first. Use a variable of the rule's head, spelt the same."))
    ).

known_attribute(world(_, _, Attributes), Attribute) :-
    (   atom(Attribute), memberchk(Attribute, Attributes)
    ->  true
    ;   atomic_list_concat(Attributes, ', ', Listed),
        format(string(Message), "there is no attribute ~w. Choose from ~w.", [Attribute, Listed]),
        throw(unknown(Message))
    ).

%   Digits may be a code or an amount, and yes or no may be 1 or 0.
same_value(Written, Known) :-
    (   \+ atomic(Written)
    ->  Written = Known
    ;   Written == Known
    ->  true
    ;   ( number(Written) ; number(Known) )
    ->  as_number(Written, One), as_number(Known, Other), One =:= Other
    ).

as_number(Value, Number) :-
    (   number(Value) -> Number = Value
    ;   Value == yes -> Number = 1
    ;   Value == no -> Number = 0
    ;   atom_number(Value, Number)
    ).

%!  formula_parts(+Formula, -Names:list) is det.
%   The quantities that a formula names.
formula_parts(Formula, Names) :-
    findall(Name, ( sub_term(Name, Formula), atom(Name), Name \== pi ), All),
    list_to_set(All, Names).

%!  formula_value(+Formula, +Values:list, -Value) is det.
%   Values holds Name-Number for each of its parts.
formula_value(Formula, Values, Value) :-
    mapsubterms(part_value(Values), Formula, Arithmetic),
    Value is float(Arithmetic).

part_value(Values, Name, Value) :-
    atom(Name),
    memberchk(Name-Value, Values).
