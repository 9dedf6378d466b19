:- encoding(utf8).
:- module(rule_files, [read_rules/2, respelt/3, goal_in/2, target_in/2, control/2, allowed/1, refuse/3]).

/** <module> Reading a file of users' rules

A user's clauses are data, and are never asserted. Rules is a list of rule(Head, Body, Line).
A clause that could never do anything is refused, as is one that calls what allowed/1 does not list.
*/

%!  read_rules(+Text, -Rules:list) is det.
%   Throws rule_error(Line, Message), or unused(Line, Name, Arity, KindsOfRule).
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

%!  refuse(+Line, +Format, +Arguments:list) is det.
%   Throws rule_error(Line, Message).
refuse(Line, Format, Arguments) :-
    format(string(Message), Format, Arguments),
    throw(rule_error(Line, Message)).

rule_head(exclude, 3).
rule_head(adjust, 5).
rule_head(at_least, 4).
rule_head(at_most, 4).
rule_head(derive, 3).

%!  target_in(+Head, -Target) is semidet.
target_in(exclude(_, Target, _), Target).
target_in(at_least(_, _, Target, _), Target).
target_in(at_most(_, _, Target, _), Target).

case_in(Head, Target) :- target_in(Head, Target).
case_in(exclude(_, _, Analog), Analog).

check(Rules, rule(Head, Body, Line)) :-
    (   ( \+ callable(Head) ; Head = (:- _) ; Head = (_ --> _) ; Head = _:_ ; built_in(Head) )
    ->  refuse(Line, "only facts and rules of your own may stand here, and no directives.", [])
    ;   functor(Head, Name, Arity), rule_head(Name, Wanted), Arity \== Wanted
    ->  refuse(Line, "~w takes ~w arguments, and the first is the rule's name.", [Name, Wanted])
    ;   functor(Head, Name, Arity), \+ rule_head(Name, _), \+ called(Rules, Name/Arity)
    ->  findall(Kind, rule_head(Kind, _), Kinds),
        throw(unused(Line, Name, Arity, Kinds))
    ;   case_in(Head, Case), nonvar(Case)
    ->  refuse(Line, "~q stands for a case, so it must be a variable. To mean one case, use name_of/2.", [Case])
    ;   sub_term(Date, Head-Body), unquoted_date(Date, Year)
    ->  refuse(Line, "~w would be taken as arithmetic. Write a date as a year, such as ~w.5 for its middle.", [Date, Year])
    ;   Body == true, Head = adjust(Name, Quantity, Attribute, Value, _), ground(Quantity-Attribute-Value),
        member(rule(adjust(Other, Q, A, V, _), true, Earlier), Rules), Earlier =< Line, Other \== Name,
        Q-A-V == Quantity-Attribute-Value
    ->  refuse(Line, "the rules ~q and ~q both say what ~w ~w is worth. Keep one.", [Other, Name, Attribute, Value])
    ;   forall(goal_in(Body, Goal), check_goal(Rules, Line, Goal))
    ).

unquoted_date(Date, Year) :-
    nonvar(Date),
    ( Date = Year-Month-Day ; Date = Year/Month/Day ),
    maplist(integer, [Year, Month, Day]),
    between(1800, 2200, Year), between(1, 12, Month), between(1, 31, Day).

called(Rules, Name/Arity) :-
    member(rule(_, Body, _), Rules),
    goal_in(Body, Goal),
    callable(Goal),
    functor(Goal, Name, Arity).

%!  goal_in(+Body, -Goal) is multi.
%   Goal stands in Body, and is no control construct.
goal_in(Body, Goal) :-
    (   nonvar(Body), control(Body, Inner)
    ->  member(Each, Inner), goal_in(Each, Goal)
    ;   Goal = Body
    ).

%!  control(+Goal, -Inner:list) is semidet.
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

%!  allowed(+Predicate) is semidet.
%   Rules may call this predicate of Prolog's own.
allowed(Predicate) :-
    memberchk(Predicate,
              [ true/0, fail/0, false/0, (=)/2, (\=)/2, (==)/2, (\==)/2, (is)/2, (<)/2, (>)/2, (=<)/2, (>=)/2,
                (=:=)/2, (=\=)/2, number/1, atom/1, member/2, memberchk/2, between/3, length/2, nth1/3,
                sum_list/2, max_list/2, min_list/2, sub_atom/5, atom_length/2, atom_concat/3, atom_number/2
              ]).

%!  respelt(+Spellings:assoc, +Rule, -Respelt) is det.
%   Each atom that is data is spelt as the cases' names and text are. A rule's name and a formula stay as written.
respelt(Spellings, rule(Head0, Body0, Line), rule(Head, Body, Line)) :-
    (   Head0 = derive(Name, Quantity0, Formula)
    ->  respelt_data(Spellings, Quantity0, Quantity), Head = derive(Name, Quantity, Formula)
    ;   Head0 =.. [Kind, Name|Arguments0], rule_head(Kind, _)
    ->  respelt_data(Spellings, Arguments0, Arguments), Head =.. [Kind, Name|Arguments]
    ;   respelt_goal(Spellings, Head0, Head)
    ),
    respelt_goal(Spellings, Body0, Body).

respelt_goal(Spellings, findall(Template0, Goal0, All0), findall(Template, Goal, All)) :-
    !,
    respelt_data(Spellings, Template0-All0, Template-All),
    respelt_goal(Spellings, Goal0, Goal).
respelt_goal(Spellings, Goal0, Goal) :-
    Goal0 =.. [Name|Arguments0],
    (   control(Goal0, _)
    ->  maplist(respelt_goal(Spellings), Arguments0, Arguments)
    ;   respelt_data(Spellings, Arguments0, Arguments)
    ),
    Goal =.. [Name|Arguments].

respelt_data(Spellings, Data0, Data) :-
    (   atom(Data0), get_assoc(Data0, Spellings, Spelling)
    ->  Data = Spelling
    ;   compound(Data0)
    ->  mapargs(respelt_data(Spellings), Data0, Data)
    ;   Data = Data0
    ).
