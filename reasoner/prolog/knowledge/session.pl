:- encoding(utf8).
:- module(session, [serve/0]).
:- use_module('../interpreter').
:- use_module('../numbers', [by_value/1]).
:- use_module('../rule_files').
:- use_module(channel).
:- use_module(derivation).
:- use_module(facts).
:- use_module(goals).

/** <module> A Prolog process that works on one library at a time, for session.py

A session begins with rules(Text, Active) and ends with `forget`, after which nothing of it is left.
*/

%!  serve is det.
%   Answers requests until Python goes, or asks for the toplevel.
serve :-
    current_prolog_flag(argv, [Incoming, Outgoing]),
    connect(Incoming, Outgoing),
    repeat,
    received(Request),
    (   Request == toplevel
    ->  !, prepare_toplevel
    ;   catch(( answer(Request, Result) -> Reply = _{result: Result} ; Reply = _{fault: "failure"} ), Error, apology(Error, Reply)),
        send(Reply),
        fail
    ).

apology(refused(Message), _{refused: Text}) :- !, atom_string(Message, Text).
apology(rule_error(Line, Message), _{line: Line, message: Message}) :- !.
apology(Error, _{complaint: Words}) :- complaint(Error, Words), !.
apology(Error, _{fault: Message}) :- format(string(Message), "~W", [Error, [quoted(true), max_depth(12)]]).

most_answers(1_000_000).

answer(rules(Text, Active), true) :-
    use_rules(Text, Active).
answer(forget, true) :-
    forget_rules,
    forget_facts.
answer(derive(Cases), Facts) :-
    maplist(derived_facts, Cases, Facts).
answer(atoms(Text), Texts) :-
    read_goal(Text, Goal, _),
    atoms_in(Goal, Atoms),
    maplist(atom_string, Atoms, Texts).
answer(goal(Text), _{variables: Names, rows: Rows, printed: Printed}) :-
    read_goal(Text, Written, Bindings),
    check_goal(Written),
    respelling(Written, Spellings),
    respelt_goal(Spellings, Written, Goal),
    exclude(is_anonymous, Bindings, Shown),
    maplist(binding, Shown, Names, Variables),
    most_answers(Most),
    Beyond is Most + 1,
    with_output_to(string(Printed),
                   findall(Variables, limit(Beyond, proved(answered(listed), Goal, _, [])), Answers)),
    (   length(Answers, Beyond)
    ->  format(string(Message), "The goal has more than ~D answers, which is the limit. Ask for less.", [Most]),
        throw(refused(Message))
    ;   maplist(cell, Answers, Rows)
    ).

is_anonymous(Name=_) :-
    sub_atom(Name, 0, _, _, '_').

binding(Name=Variable, Text, Variable) :-
    atom_string(Name, Text).

cell(Term, Json) :-
    (   var(Term) -> Json = null
    ;   ( integer(Term) ; float(Term), abs(Term) < inf ) -> Json = Term
    ;   \+ acyclic_term(Term) -> throw(refused("An answer to the goal contains itself, so it cannot be written."))
    ;   is_list(Term) -> maplist(cell, Term, Json)
    ;   atom(Term) -> atom_string(Term, Json)
    ;   format(string(Json), "~W", [Term, [quoted(true), spacing(next_argument)]])
    ).

%   The knowledge base's predicates go into `user`, beside the rules' own.
prepare_toplevel :-
    forall(( member(Name/Arity, [value/3, isa/2, genls/2, rdf/3, name_of/2, level/4, qprop/3, qprop_minus/3])
           ; own_predicate(Name/Arity), \+ current_predicate(system:Name/Arity)
           ),
           ( functor(Goal, Name, Arity), define(Goal, session:listed(Goal)) )),
    forall(member(Goal, [estimate(_, _, _, _), why(_)]), define(Goal, goals:answered(any, Goal, _, []))),
    assertz(user:(goal_expansion(Typed, numbers:called(Typed)) :- session:is_typed(Typed))),
    ( stream_property(user_input, tty(true)) -> true ; answer_in_full ).

%   What is typed compares numbers as a rule does. A consulted file keeps Prolog's meaning.
is_typed(Goal) :-
    \+ prolog_load_context(stream, _),
    by_value(Goal).

define(Goal, Body) :-
    (   clause(user:Goal, _)
    ->  true
    ;   assertz(user:(Goal :- Body)),
        functor(Goal, Name, Arity),
        compile_predicates([user:Name/Arity])
    ).

%   Finding all answers first leaves no choice point after the last.
listed(Goal) :-
    findall(Goal, answered(any, Goal, _, []), Answers),
    member(Goal, Answers).

%   Without a terminal, the toplevel would take the next goal for the key that asks for more, and lose it.
answer_in_full :-
    set_prolog_flag(debug_on_error, false),
    wrap_predicate(system:get_single_char(Key), piped, _, session:asks_for_more(Key)).

asks_for_more(0';) :-
    format(";~n"),
    (   wait_for_input([user_input], [_], 0), peek_string(user_input, 2, Next), memberchk(Next, [";\n", "\n;"])
    ->  read_string(user_input, 2, _)
    ;   true
    ).

:- multifile prolog:message//1.

prolog:message(unhandled_exception(Error)) --> refusal(Error).
prolog:message(Error) --> refusal(Error).

refusal(refused(Message)) --> ['~w'-[Message]].
refusal(rule_error(Line, Message)) --> { catch(ask(place(Line), Place), _, fail) }, ['~w: ~w'-[Place, Message]].
refusal(unstratified) --> { complaint(unstratified, Words) }, ['The goal ~w'-[Words]].
