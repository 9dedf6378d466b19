:- encoding(utf8).
:- module(facts, [pair/3, named/3, forget_facts/0]).
:- use_module(channel).

/** <module> The facts that Python holds, fetched as they are needed

A relation is a set of Subject-Object pairs: value(Attribute), rdf(Property), level(Quantity, Context), `isa`,
`typed`, which has the standard classes too, `genls` or `things`.
Each thing has one atom, and named/3 finds it from what a person wrote.
*/

:- dynamic fetched/2, lookups/2, subject/1.

%!  pair(+Relation, ?Subject, ?Object) is nondet.
pair(Relation, Subject, Object) :-
    term_hash(Relation, Hash),
    (   fetched(Hash, Relation-Table)
    ->  call(Table, Subject, Object)
    ;   ( nonvar(Subject) ; nonvar(Object) ), may_look_up(Relation)
    ->  told(pairs(Relation, Subject, Object), Pairs),
        ( var(Subject) -> forall(member([Each, _], Pairs), note_subject(Each)) ; true ),
        member([Subject, Object], Pairs)
    ;   fetch(Relation, Table),
        assertz(fetched(Hash, Relation-Table)),
        call(Table, Subject, Object)
    ).

%   A relation that is looked up very often is in a join, and is fetched whole.
may_look_up(Relation) :-
    ( retract(lookups(Relation, Earlier)) -> Count is Earlier + 1 ; Count = 1 ),
    assertz(lookups(Relation, Count)),
    told(most_lookups, Most),
    Count =< Most.

%   Each relation gets a predicate of its own, which Prolog indexes on either argument.
fetch(Relation, Table) :-
    ask(pairs(Relation, _, _), Pairs),
    gensym(relation_, Table),
    dynamic(Table/2),
    forall(member([Subject, Object], Pairs), ( Fact =.. [Table, Subject, Object], assertz(Fact), note_subject(Subject) )).

note_subject(Atom) :-
    ( subject(Atom) -> true ; assertz(subject(Atom)) ).

%!  named(+Role, ?Written, -Meant) is nondet.
%   Meant is what Written stands for as a thing, class, property, attribute or value. A variable stands for itself.
named(Role, Written, Meant) :-
    (   var(Written)
    ->  Meant = Written
    ;   Role == value, number(Written)
    ->  number_forms(Written, Forms), member(Meant, Forms)
    ;   written_atom(Written, Atom),
        (   subject(Atom), ( Role == thing ; Role == value ) -> Atoms = [Atom] ; told(meanings(Role, Atom), Atoms) ),
        (   Role == value, as_number(Atoms, Number) -> member(Meant, [Number|Atoms]) ; member(Meant, Atoms) )
    ).

written_atom(Written, Atom) :-
    (   Written = Prefix:Local
    ->  atomic(Prefix), atomic(Local), atomic_list_concat([Prefix, Local], :, Atom)
    ;   float(Written), abs(Written) < 1.0e15, Written =:= round(Written)
    ->  Whole is round(Written), atomic_list_concat([Whole], Atom)
    ;   atomic(Written), atomic_list_concat([Written], Atom)
    ).

%   Digits may be a code or an amount, and yes or no may be 1 or 0.
number_forms(Number, [Float, Digits|Words]) :-
    abs(Number) < 1.0e308,
    Float is float(Number),
    written_atom(Number, Digits),
    ( Float =:= 1 -> Words = [yes] ; Float =:= 0 -> Words = [no] ; Words = [] ).

as_number([Atom|_], Number) :-
    (   Atom == yes -> Number = 1.0
    ;   Atom == no -> Number = 0.0
    ;   atom_number(Atom, Any), abs(Any) < 1.0e308, Number is float(Any)
    ).

%!  forget_facts is det.
forget_facts :-
    forall(retract(fetched(_, _-Table)), ( functor(Fact, Table, 2), retractall(Fact) )),
    retractall(lookups(_, _)),
    retractall(subject(_)),
    forget_replies.
