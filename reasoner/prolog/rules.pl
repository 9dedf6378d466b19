:- encoding(utf8).
:- module(rules, [read_rules/2, fired/4, formula_parts/2, formula_value/3]).

/** <module> Users' rules

A user's clauses are data. They are never asserted: solve/2 interprets them, and calls
only the goals that allowed/1 lists. Rules is a list of rule(Head, Body, Line).

A world is world(Rules, Quantity, Attributes). A case is case(Name, Values), where
Values holds Attribute-Value with names and text folded to lower-case atoms.
Whatever goes wrong is thrown as rule_error(Line, Message).
*/

inference_limit(2_000_000).

%!  read_rules(+Text, -Rules:list) is det.
read_rules(Text, Rules) :-
    setup_call_cleanup(open_string(Text, Stream), read_all(Stream, Rules), close(Stream)),
    maplist(check(Rules), Rules).

read_all(Stream, Rules) :-
    catch(read_term(Stream, Term, [term_position(Position), double_quotes(atom), quasi_quotations(_), module(system)]),
          error(syntax_error(What), Where),
          ( arg(2, Where, Line), refuse(Line, "syntax error: ~w.", [What]) )),
    (   Term == end_of_file
    ->  Rules = []
    ;   stream_position_data(line_count, Position, Line),
        ( nonvar(Term), Term = (Head :- Body) -> true ; Head = Term, Body = true ),
        Rules = [rule(Head, Body, Line)|Rest],
        read_all(Stream, Rest)
    ).

refuse(Line, Format, Arguments) :-
    format(string(Message), Format, Arguments),
    throw(rule_error(Line, Message)).

rule_head(exclude, 3).
rule_head(adjust, 5).
rule_head(at_least, 4).
rule_head(at_most, 4).
rule_head(derive, 3).

check(Rules, rule(Head, Body, Line)) :-
    (   ( \+ callable(Head) ; Head = (:- _) ; Head = (_ --> _) ; Head = _:_ ; built_in(Head) )
    ->  refuse(Line, "only facts and rules of your own may stand here, and no directives.", [])
    ;   functor(Head, Name, Arity), rule_head(Name, Wanted), Arity \== Wanted
    ->  refuse(Line, "~w takes ~w arguments, and the first is the rule's name.", [Name, Wanted])
    ;   functor(Head, Name, Arity), \+ rule_head(Name, _), Body \== true, \+ called(Rules, Name/Arity)
    ->  refuse(Line, "nothing uses ~w/~w. A rule is exclude, adjust, at_least, at_most or derive.", [Name, Arity])
    ;   forall(goal_in(Body, Goal), check_goal(Rules, Line, Goal))
    ).

called(Rules, Name/Arity) :-
    member(rule(_, Body, _), Rules),
    goal_in(Body, Goal),
    callable(Goal),
    functor(Goal, Name, Arity).

goal_in(Body, Goal) :-
    (   nonvar(Body), control(Body, Inner)
    ->  member(Each, Inner), goal_in(Each, Goal)
    ;   Goal = Body
    ).

control((A, B), [A, B]).
control((A ; B), [A, B]).
control((A -> B), [A, B]).
control(\+ A, [A]).
control(once(A), [A]).
control(forall(A, B), [A, B]).
control(findall(_, A, _), [A]).

check_goal(Rules, Line, Goal) :-
    (   \+ callable(Goal)
    ->  refuse(Line, "a goal must be written out, not a variable or a number.", [])
    ;   functor(Goal, Name, Arity), functor(Head, Name, Arity),
        ( built_in(Goal) ; memberchk(rule(Head, _, _), Rules) )
    ->  true
    ;   functor(Goal, Name, Arity),
        refuse(Line, "~w/~w is not defined here, and is not among the goals that rules may call.", [Name, Arity])
    ).

built_in(Goal) :-
    functor(Goal, Name, Arity),
    ( allowed(Name/Arity) ; memberchk(Name/Arity, [value/3, quantity/1, name_of/2, !/0]) ; control(Goal, _) ),
    !.

allowed(Predicate) :-
    memberchk(Predicate,
              [ true/0, fail/0, false/0, (=)/2, (\=)/2, (==)/2, (\==)/2, (is)/2, (<)/2, (>)/2, (=<)/2, (>=)/2,
                (=:=)/2, (=\=)/2, number/1, atom/1, member/2, memberchk/2, between/3, length/2, nth1/3,
                sum_list/2, max_list/2, min_list/2, sub_atom/5, atom_length/2, atom_concat/3, atom_number/2
              ]).

%!  fired(+World, ?Head, +Template, -Results:list) is det.
%   Results holds Template for the first proof of each rule with that Head.
fired(World, Head, Template, Results) :-
    World = world(Rules, _, _),
    findall(Template, ( member(Rule, Rules), copy_term(Rule, rule(Own, Body, Line)), meets(World, Line, Own, Head), proved(World, Line, Body) ), Results).

%   Arguments marked text(Value) match however the user spelt them.
meets(World, Line, Own, Head) :-
    Own =.. [Kind|Arguments],
    Head =.. [Kind|Wanted],
    maplist(meets_argument(World, Line), Wanted, Arguments).

meets_argument(World, Line, Wanted, Argument) :-
    (   nonvar(Wanted), Wanted = text(Value)
    ->  same_value(Argument, Value)
    ;   nonvar(Wanted), Wanted = attribute(Name)
    ->  catch(known_attribute(World, Argument, Name), unknown(Message), throw(rule_error(Line, Message)))
    ;   Argument = Wanted
    ).

proved(World, Line, Body) :-
    inference_limit(Limit),
    catch(call_with_inference_limit(once(clause_body(Body, World)), Limit, Outcome), Error, explain(Line, Error)),
    ( Outcome == inference_limit_exceeded -> explain(Line, endless) ; true ).

explain(Line, unknown(Message)) :- !, throw(rule_error(Line, Message)).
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
solve(value(case(_, Values), Attribute, Value), World, _) :- !,
    (   var(Attribute)
    ->  member(Attribute-Known, Values)
    ;   known_attribute(World, Attribute, Name), memberchk(Name-Known, Values)
    ),
    same_value(Value, Known).
solve(name_of(case(Name, _), Value), _, _) :- !, same_value(Value, Name).
solve(quantity(Name), world(_, Quantity, _), _) :- !, same_value(Name, Quantity).
solve(Goal, _, _) :- functor(Goal, Name, Arity), allowed(Name/Arity), !, call(Goal).
solve(Goal, World, _) :-
    World = world(Rules, _, _),
    prolog_current_choice(Choice),
    member(Rule, Rules),
    \+ Rule \= rule(Goal, _, _),
    copy_term(Rule, rule(Goal, Body, _)),
    solve(Body, World, Choice).

known_attribute(world(_, _, Attributes), Attribute, Name) :-
    (   atom(Attribute), folded(Attribute, Name), memberchk(Name, Attributes)
    ->  true
    ;   atomic_list_concat(Attributes, ', ', Listed),
        format(string(Message), "there is no attribute ~w. Choose from ~w.", [Attribute, Listed]),
        throw(unknown(Message))
    ).

same_value(Written, Known) :-
    (   number(Written), number(Known)
    ->  Written =:= Known
    ;   atomic(Written)
    ->  folded(Written, Known)
    ;   Written = Known
    ).

folded(Text, Folded) :-
    downcase_atom(Text, Lower),
    split_string(Lower, " _", " _", Parts),
    exclude(==(""), Parts, Words),
    atomic_list_concat(Words, ' ', Folded).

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
