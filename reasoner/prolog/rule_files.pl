:- encoding(utf8).
:- module(rule_files,
          [ read_rules/2, clause_texts/2, respelt/3, respelt_goal/3, atoms_in/2, goal_in/2, reached/3, target_in/2,
            deriving/1, helper/1, control/2, allowed/1, refuse/3
          ]).

/** <module> Reading a file of users' rules

A user's clauses are data, and are never asserted. Rules is a list of rule(Head, Body, Line).
A clause that could never do anything is refused, as is one that calls what allowed/1 does not list.
*/

%!  read_rules(+Text, -Rules:list) is det.
%   Throws rule_error(Line, Message), or unused(Line, Name, Arity, KindsOfRule).
read_rules(Text, Rules) :-
    read_clauses(Text, Clauses),
    pairs_keys(Clauses, Rules),
    maplist(check(Rules), Rules),
    maplist(check_reach(Rules), Rules).

%!  clause_texts(+Text, -Texts:list(string)) is det.
%   Each clause as it was written, on one line.
clause_texts(Text, Texts) :-
    read_clauses(Text, Clauses),
    findall(Line,
            ( member(_-(Start-Length), Clauses), sub_string(Text, Start, Length, _, Written),
              normalize_space(string(Line), Written)
            ),
            Texts).

read_clauses(Text, Clauses) :-
    setup_call_cleanup(open_string(Text, Stream), read_all(Stream, Clauses), close(Stream)).

read_all(Stream, Clauses) :-
    catch(read_term(Stream, Term, [term_position(Position), double_quotes(atom), quasi_quotations(_), module(system)]),
          error(syntax_error(What), Where),
          ( arg(2, Where, Line), refuse(Line, "syntax error: ~w.", [What]) )),
    (   Term == end_of_file
    ->  Clauses = []
    ;   needless(Term)
    ->  read_all(Stream, Clauses)
    ;   stream_position_data(line_count, Position, Line),
        stream_position_data(char_count, Position, Start),
        character_count(Stream, End),
        Length is End - Start,
        ( nonvar(Term), Term = (Head :- Body) -> true ; Head = Term, Body = true ),
        Clauses = [rule(Head, Body, Line)-(Start-Length)|Rest],
        read_all(Stream, Rest)
    ).

%   Whatever is recursive is tabled, and clauses may stand in any order. A table with modes would mean more than that.
needless(Term) :-
    ground(Term),
    Term = (:- Directive),
    ( Directive = table(Predicates) ; Directive = discontiguous(Predicates) ),
    forall(goal_in(Predicates, Each), Each = _/_).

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

%!  deriving(+Head) is semidet.
%   A clause with this Head derives facts.
deriving(value(_, _, _)).
deriving(isa(_, _)).

%!  helper(+Head) is semidet.
%   A clause with this Head is there for other clauses to call.
helper(Head) :-
    \+ deriving(Head),
    \+ ( functor(Head, Name, _), rule_head(Name, _) ).

%!  target_in(+Head, -Target) is semidet.
target_in(exclude(_, Target, _), Target).
target_in(at_least(_, _, Target, _), Target).
target_in(at_most(_, _, Target, _), Target).

case_in(Head, Target) :- target_in(Head, Target).
case_in(exclude(_, _, Analog), Analog).

check(Rules, rule(Head, Body, Line)) :-
    (   ( \+ callable(Head) ; Head = (:- _) ; Head = (_ --> _) ; Head = _:_ ; reserved(Head) )
    ->  refuse(Line, "only facts and rules of your own may stand here, and no directives.", [])
    ;   functor(Head, Name, Arity), rule_head(Name, Wanted), Arity \== Wanted
    ->  refuse(Line, "~w takes ~w arguments, and the first is the rule's name.", [Name, Wanted])
    ;   functor(Head, Name, Arity), helper(Head), \+ called(Rules, Name/Arity)
    ->  findall(Kind, ( rule_head(Kind, _) ; deriving(Fact), functor(Fact, Kind, _) ), Kinds),
        throw(unused(Line, Name, Arity, Kinds))
    ;   Head = value(_, Attribute, _), \+ atom(Attribute)
    ->  refuse(Line, "a rule for value/3 must name the attribute that it derives.", [])
    ;   deriving(Head), arg(_, Head, Argument), compound(Argument), Argument \= _:_
    ->  refuse(Line, "a derived fact holds only names and numbers. Work a number out in the body, with is/2.", [])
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
        ( reserved(Goal) ; deriving(Goal) ; of_graph(Goal) ; memberchk(rule(Head, _, _), Rules) )
    ->  true
    ;   functor(Goal, Name, Arity),
        refuse(Line, "~w/~w is not defined here, and is not among the goals that rules may call.", [Name, Arity])
    ).

reserved(Goal) :-
    functor(Goal, Name, Arity),
    ( allowed(Name/Arity) ; memberchk(Name/Arity, [quantity/1, name_of/2, !/0]) ; control(Goal, _) ),
    !.

of_graph(genls(_, _)).
of_graph(rdf(_, _, _)).

%   A derived fact holds whatever is asked, and the other rules are shown only the cases that they judge.
check_reach(Rules, rule(Head, Body, Line)) :-
    (   deriving(Head), reached(Rules, Body, quantity(_))
    ->  refuse(Line, "a derived fact holds whatever is estimated, so its rule cannot call quantity/1.", [])
    ;   \+ deriving(Head), \+ helper(Head), of_graph(Goal), \+ memberchk(rule(Goal, _, _), Rules), reached(Rules, Body, Goal)
    ->  functor(Goal, Name, Arity),
        refuse(Line, "only a rule for value/3 or isa/2 may call ~w/~w. Derive a fact with it, and test that.", [Name, Arity])
    ;   true
    ).

%!  reached(+Rules:list, +Body, +Goal) is semidet.
%   Body calls the predicate of Goal, itself or through helpers.
reached(Rules, Body, Goal) :-
    functor(Goal, Name, Arity),
    reachable([Body], Rules, [], Predicates),
    memberchk(Name/Arity, Predicates).

reachable([], _, Predicates, Predicates).
reachable([Body|Bodies], Rules, Seen, Predicates) :-
    findall(Name/Arity, ( goal_in(Body, Goal), functor(Goal, Name, Arity), \+ memberchk(Name/Arity, Seen) ), New),
    findall(Inner,
            ( member(rule(Head, Inner, _), Rules), helper(Head), functor(Head, Name, Arity), memberchk(Name/Arity, New) ),
            Inners),
    append(New, Seen, Known),
    append(Inners, Bodies, Rest),
    reachable(Rest, Rules, Known, Predicates).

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

%!  respelt_goal(+Spellings:assoc, +Goal, -Respelt) is det.
respelt_goal(Spellings, why(Goal0), why(Goal)) :-
    callable(Goal0),
    !,
    respelt_goal(Spellings, Goal0, Goal).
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
    (   name_in(Data0, Name), get_assoc(Name, Spellings, Spelling)
    ->  Data = Spelling
    ;   compound(Data0)
    ->  mapargs(respelt_data(Spellings), Data0, Data)
    ;   Data = Data0
    ).

%!  atoms_in(+Term, -Atoms:ordset) is det.
%   The atoms in Term, among them 'rdf:type' for rdf:type.
atoms_in(Term, Atoms) :-
    findall(Atom, ( sub_term(Each, Term), name_in(Each, Atom) ), All),
    sort(All, Atoms).

name_in(Term, Name) :-
    (   atom(Term)
    ->  Name = Term
    ;   nonvar(Term), Term = Prefix:Local, atom(Prefix), atom(Local),
        atomic_list_concat([Prefix, Local], :, Name)
    ).
