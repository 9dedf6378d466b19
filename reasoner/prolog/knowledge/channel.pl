:- encoding(utf8).
:- module(channel, [connect/2, received/1, send/1, ask/2, told/2, forget_replies/0]).
:- use_module(library(http/json), [json_write_dict/3]).

/** <module> The two pipes to Python

Python sends one term a line, whose strings are read as atoms. Prolog sends one JSON value a line.
While Prolog works on a request it may ask questions of its own, which is how it comes by every fact.
*/

:- dynamic reply/3.

%!  connect(+Incoming:atom, +Outgoing:atom) is det.
%   Each is the number of an open file descriptor.
connect(Incoming, Outgoing) :-
    maplist(atom_concat('/dev/fd/'), [Incoming, Outgoing], [From, To]),
    open(From, read, _, [alias(from_python), encoding(utf8), bom(false)]),
    set_stream(from_python, record_position(false)),
    open(To, write, _, [alias(to_python), encoding(utf8)]).

%!  received(-Term) is det.
%   Halts if Python has gone.
received(Term) :-
    read_term(from_python, Term, [double_quotes(atom), module(system)]),
    ( Term == end_of_file -> halt ; true ).

%!  send(+Json) is det.
send(Json) :-
    with_output_to(string(Line), json_write_dict(current_output, Json, [width(0)])),
    format(to_python, "~w~n", [Line]),
    flush_output(to_python).

%!  ask(+Question, -Reply) is det.
%   Throws refused(Message) where Python does. An interrupt waits for the reply, so that the two stay in step.
ask(Question, Reply) :-
    question_json(Question, Json),
    with_mutex(channel, sig_atomic(( send(_{ask: Json}), received(Received) ))),
    ( Received = refused(_) -> throw(Received) ; Received = reply(Reply) ).

question_json(Term, Json) :-
    (   var(Term) -> Json = null
    ;   number(Term) -> Json = Term
    ;   is_list(Term) -> maplist(question_json, Term, Json)
    ;   atomic(Term) -> atom_string(Term, Json)
    ;   Term =.. List, question_json(List, Json)
    ).

%!  told(+Question, -Reply) is det.
%   As ask/2, but Python is asked each question once.
told(Question, Reply) :-
    variant_hash(Question, Hash),
    (   reply(Hash, Asked, Known), Asked =@= Question
    ->  true
    ;   ask(Question, Known),
        assertz(reply(Hash, Question, Known))
    ),
    Reply = Known.

%!  forget_replies is det.
forget_replies :-
    retractall(reply(_, _, _)).
