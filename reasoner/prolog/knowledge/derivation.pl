:- encoding(utf8).
:- module(derivation,
          [use_rules/2, forget_rules/0, respelling/2, own_predicate/1, helped//1, fact/2, pattern/2, relation/4, derived/2,
           derived_facts/2
          ]).
:- use_module('../interpreter').
:- use_module('../numbers', [alike/2, keyed/2]).
:- use_module('../rule_files').
:- use_module(channel).
:- use_module(facts).

/** <module> What is stated, entailed or derived by a user's rules

fact/2 joins the facts that Python holds with those that follow by the clauses for value/3 and isa/2. These are
tabled case by case, so recursion ends on a cyclic graph, and a cut or a negation always speaks of one case.
Each derived fact keeps the first reason found for it, by(Clause, Premises), which rests only on earlier facts.
*/

%   A Key is value(Attribute), isa(Class), or `isa` where the body finds the class.
:- dynamic deriver/5, key/1, named_case/1, helper_clause/3, recursive/1, undefined/1.

%!  use_rules(+Text, +Active:list) is det.
%   Active holds [Number, Name] for each deriving clause that applies to these cases.
use_rules(Text, Active) :-
    read_rules(Text, Written),
    respelling(Written, Spellings),
    maplist(respelt(Spellings), Written, Rules),
    forall(nth0(Number, Rules, Rule), add(Rule, Number, Rules, Active)).

%!  respelling(+Term, -Spellings:assoc) is det.
%   Spellings leads from each atom in Term to the one that the facts have for it.
respelling(Term, Spellings) :-
    atoms_in(Term, All),
    subtract(All, [e, inf, nan, pi], Atoms),
    ( Atoms == [] -> Meant = [] ; ask(spellings(Atoms), Meant) ),
    pairs_keys_values(Pairs, Atoms, Meant),
    list_to_assoc(Pairs, Spellings).

add(rule(Head0, Body, Line), Number, _, Active) :-
    deriving(Head0),
    memberchk([Number, Name], Active),
    !,
    Head0 =.. [Predicate, Case0, Key0|Value],
    once(named(thing, Case0, Case)),
    ( Predicate == isa -> once(named(class, Key0, Named)) ; once(named(attribute, Key0, Named)) ),
    Head =.. [Predicate, Case, Named|Value],
    ( var(Named) -> Key = isa ; Key =.. [Predicate, Named] ),
    assertz(deriver(Key, Case, Head, Body, clause(Number, Line, Name))),
    ( key(Key) -> true ; assertz(key(Key)) ),
    ( ( var(Case) ; named_case(Case) ) -> true ; assertz(named_case(Case)) ).
add(rule(Head, Body, _), _, Rules, _) :-
    helper(Head),
    !,
    keyed(Head, Key),
    assertz(helper_clause(Key, Head, Body)),
    functor(Head, Name, Arity),
    ( reached(Rules, Body, Head) -> assertz(recursive(Name/Arity)) ; true ).
add(_, _, _, _).

%!  forget_rules is det.
forget_rules :-
    abolish_all_tables,
    maplist(retractall, [deriver(_, _, _, _, _), key(_), named_case(_), helper_clause(_, _, _), recursive(_), undefined(_)]).

%!  own_predicate(?Indicator) is nondet.
%   The rules define this predicate for their own use.
own_predicate(Name/Arity) :-
    distinct(Name/Arity, ( helper_clause(Head, _, _), functor(Head, Name, Arity) )).

%!  helped(+Goal)// is nondet.
%   The leaf for interpreter.pl, of all that a deriving rule may call. A premise is fact(Fact) or helper(Goal, Premises).
helped('$undefined'(Goal, _)) -->
    !,  % One case's area of 0 must not stop every question.
    { undefined(_) -> fail ; assertz(undefined(Goal)), fail }.
helped(Goal) -->
    { \+ deriving(Goal), functor(Goal, Name, Arity), functor(Head, Name, Arity), \+ \+ helper_clause(Head, _, _) },
    !,
    { recursive(Name/Arity) -> tabled_helper(Goal, Premises) ; by_helper(Goal, Premises) },
    [helper(Goal, Premises)].
helped(name_of(Case, Name)) -->
    !,
    { named(thing, Case, Thing), named(thing, Name, Thing), pair(things, Thing, _) }.
helped(Goal) -->
    { fact(Goal, Fact) },
    [fact(Fact)].

:- table tabled_helper(_, first).
tabled_helper(Goal, Premises) :-
    by_helper(Goal, Premises).

by_helper(Goal, Premises) :-
    resolved(helped, Goal, helper_for, _, Premises, []).

helper_for(Goal, helper-Body) :-
    keyed(Goal, Key),
    helper_clause(Key, Head, Body),
    alike(Goal, Head).

%!  fact(+Goal, -Fact) is nondet.
%   Goal is value/3, isa/2, genls/2 or rdf/3, and Fact is an answer to it with each name as the facts have it.
fact(Goal, Fact) :-
    pattern(Goal, Fact),
    relation(Fact, Relation, Subject, Object),
    ( pair(Relation, Subject, Object) ; derived_pair(Relation, Subject, Object) ).

%!  pattern(+Goal, -Fact) is nondet.
%   Fact is Goal with each name as the facts have it, and with its attribute or property known.
pattern(value(Case0, Attribute0, Value0), value(Case, Attribute, Value)) :-
    named(thing, Case0, Case),
    ( var(Attribute0) -> told(listed_attributes, Attributes), member(Attribute0, Attributes) ; true ),
    named(attribute, Attribute0, Attribute),
    named(value, Value0, Value).
pattern(isa(Case0, Class0), isa(Case, Class)) :-
    named(thing, Case0, Case),
    named(class, Class0, Class).
pattern(genls(Narrow0, Wide0), genls(Narrow, Wide)) :-
    named(class, Narrow0, Narrow),
    named(class, Wide0, Wide).
pattern(rdf(Subject0, Property0, Object0), rdf(Subject, Property, Object)) :-
    named(thing, Subject0, Subject),
    named(value, Object0, Object),
    (   var(Property0)
    ->  told(properties(Subject), Properties), member(Property0, Properties), Property = Property0
    ;   named(property, Property0, Property)
    ).

%!  relation(+Fact, -Relation, -Subject, -Object) is det.
relation(value(Case, Attribute, Value), value(Attribute), Case, Value).
relation(isa(Case, Class), Relation, Case, Class) :-
    ( is_standard(Class) -> Relation = typed ; Relation = isa ).
relation(genls(Narrow, Wide), genls, Narrow, Wide).
relation(rdf(Subject, Property, Object), rdf(Property), Subject, Object).

%   A class such as lw:Case is listed among no thing's classes, but may be asked about.
is_standard(Class) :-
    atom(Class),
    once(( member(Prefix, ['lw:', 'owl:', 'rdf:', 'rdfs:']), sub_atom(Class, 0, _, _, Prefix) )).

derived_pair(value(Attribute), Case, Value) :- derived_value(Case, Attribute, Value).
derived_pair(isa, Case, Class) :- derived_class(Case, Class).
derived_pair(rdf(Property), Case, Object) :-
    ( Property == 'rdf:type' -> derived_class(Case, Object) ; derived_value(Case, Property, Object) ).

derived_value(Case, Attribute, Value) :-
    key(value(Attribute)),
    subject(Case),
    derived(value(Case, Attribute, Found), _),
    Value = Found.

derived_class(Case, Class) :-
    \+ \+ class_key(_, Class),
    subject(Case),
    derived(isa(Case, Class), _).

subject(Case) :-
    (   nonvar(Case)
    ->  true
    ;   pair(things, Case, _)
    ;   named_case(Case), \+ pair(things, Case, _)
    ).

%   The clauses of Key may put a case in Class.
class_key(isa, _) :-
    key(isa).
class_key(isa(Narrow), Class) :-
    key(isa(Narrow)),
    ( var(Class) -> true ; once(within(Narrow, Class)) ).

within(Class, Class).
within(Narrow, Wide) :-
    pair(genls, Narrow, Wide).

%!  derived(+Fact, -Reason) is nondet.
%   Fact follows by the rules, and is not stated. Its case must be known.
:- table derived(_, first).
derived(value(Case, Attribute, Value), Reason) :-
    \+ ( pair(value(Attribute), Case, _), told(has_one_value(Attribute), true) ),
    concluded(value(Attribute), value(Case, Attribute, Found), Reason),
    ( number(Found) -> Value is float(Found) ; Value = Found ),
    \+ pair(value(Attribute), Case, Value).
derived(isa(Case, Class), Reason) :-
    class_key(Key, Class),
    concluded(Key, isa(Case, Narrow), Own),
    within(Narrow, Class),
    \+ pair(isa, Case, Class),
    Own = by(Clause, _),
    ( Narrow == Class -> Reason = Own ; Reason = narrower(Clause, Narrow, Own) ).

concluded(Key, Fact, by(Clause, Premises)) :-
    arg(1, Fact, Case),
    Trying = trying(0),
    catch(resolved(helped, Fact, clause_for(Key, Case, Trying), Clause, Premises, []), Error, blame(Trying, Case, Error)),
    (   forall(arg(_, Fact, Argument), ( atom(Argument) ; number(Argument), abs(Argument) < 1.0e308 ))
    ->  true
    ;   Clause = clause(_, Line, _),
        refuse(Line, "this rule derives ~W, which is not made of names and numbers. Work a number out with is/2.",
               [Fact, [max_depth(6), quoted(true)]])
    ).

clause_for(Key, Case, Trying, Head, Clause-Body) :-
    deriver(Key, Case, Head, Body, Clause),
    Clause = clause(_, Line, _),
    nb_setarg(1, Trying, Line).

blame(trying(Line), Case, Error) :-
    ( complaint(Error, Words) -> refuse(Line, "for ~w, this rule ~w", [Case, Words]) ; throw(Error) ).

%!  derived_facts(+Case, -Derived:list) is det.
%   Derived is [Facts, Undefined]. Facts holds [ClauseNumber, Name, Value] for each fact derived of Case, where Value
%   is null for a class. Undefined is the first arithmetic that had no result on the way, or null.
derived_facts(Case, [Facts, Undefined]) :-
    findall([Number, Name, Json],
            ( ( key(value(Key)), Fact = value(Case, Key, Value) ; once(class_key(_, _)), Fact = isa(Case, Key) ),
              derived(Fact, Reason),
              arg(1, Reason, clause(Number, _, _)),
              atom_string(Key, Name),
              ( var(Value) -> Json = null ; atom(Value) -> atom_string(Value, Json) ; Json = Value )
            ),
            Facts),
    (   retract(undefined(Goal))
    ->  ( Goal = (_ is Sum) -> true ; Sum = Goal ), format(string(Undefined), "~W", [Sum, [max_depth(6)]])
    ;   Undefined = null
    ).
