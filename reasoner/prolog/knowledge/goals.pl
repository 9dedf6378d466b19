:- encoding(utf8).
:- module(goals, [read_goal/3, check_goal/1, answered//2, proofs/3]).
:- use_module('../interpreter').
:- use_module('../rule_files').
:- use_module(channel).
:- use_module(derivation).
:- use_module(facts).
:- use_module(wording).

/** <module> Goals put to the knowledge base, and their proofs

Beside what a rule may call, a goal may ask for what was learned, for estimates and for proofs. Its Trust is `listed`
if it may call only those, or `any` at the toplevel. wording.pl lists the kinds of proof.
*/

of_knowledge(Goal) :-
    functor(Goal, Name, Arity),
    memberchk(Name/Arity, [value/3, isa/2, genls/2, rdf/3, name_of/2, level/4, qprop/3, qprop_minus/3, estimate/4, why/1]).

%!  read_goal(+Text, -Goal, -Bindings:list) is det.
%   Text holds one goal, with or without its full stop. Bindings holds Name=Variable. Throws refused(Message).
read_goal(Text, Goal, Bindings) :-
    split_string(Text, "", " \t\r\n", [Trimmed]),
    ( string_concat("?-", Bare, Trimmed) -> true ; Bare = Trimmed ),
    ( string_concat(_, ".", Bare) -> Ended = Bare ; string_concat(Bare, "\n.", Ended) ),
    Options = [double_quotes(atom), quasi_quotations(_), module(system)],
    catch(setup_call_cleanup(open_string(Ended, Stream),
                             ( read_term(Stream, Goal, [variable_names(Bindings)|Options]), read_term(Stream, Next, Options) ),
                             close(Stream)),
          error(syntax_error(What), _),
          refuse_goal("The goal has a syntax error: ~w.", [What])),
    ( Next == end_of_file -> true ; refuse_goal("Give one goal. To ask for two things, put a comma between them.", []) ).

refuse_goal(Format, Arguments) :-
    format(string(Message), Format, Arguments),
    throw(refused(Message)).

%!  check_goal(+Body) is det.
%   Throws refused(Message) if Body calls what is not listed.
check_goal(Body) :-
    forall(goal_in(Body, Goal), check_call(Goal)).

check_call(Goal) :-
    (   \+ callable(Goal)
    ->  refuse_goal("A goal must be written out, not a variable or a number.", [])
    ;   Goal = why(Inner)
    ->  check_goal(Inner)
    ;   functor(Goal, Name, Arity),
        \+ ( Goal == ! ; allowed(Name/Arity) ; of_knowledge(Goal) ; own_predicate(Name/Arity) )
    ->  refuse_goal("~w/~w is not among the goals that may be called here. The toplevel of `likewise prolog` has all of Prolog.",
                    [Name, Arity])
    ;   true
    ).

%!  answered(+Trust, +Goal)// is nondet.
%   The leaf for interpreter.pl. It adds the premises learned(Fact) and estimated(Fact).
answered(_, '$undefined'(_, Why)) --> !, { throw(error(evaluation_error(Why), _)) }.
answered(_, level(Case0, Quantity0, Context0, Level0)) -->
    !,
    { named(thing, Case0, Case),
      named(attribute, Quantity0, Quantity),
      named(context, Context0, Context),
      named(level, Level0, Level),
      told(partitions, Partitions),
      require_quantity(Quantity0),
      member([Quantity, Context], Partitions),
      pair(level(Quantity, Context), Case, Level)
    },
    [learned(level(Case, Quantity, Context, Level))].
answered(_, qprop(Quantity, Influence, Context)) --> !, proportional(qprop, Quantity, Influence, Context).
answered(_, qprop_minus(Quantity, Influence, Context)) --> !, proportional(qprop_minus, Quantity, Influence, Context).
answered(_, estimate(Case0, Quantity0, Value, Proof)) -->
    !,
    { ( atomic(Quantity0) -> true ; refuse_goal("estimate/4 must be told which quantity to estimate.", []) ),
      once(named(quantity, Quantity0, Quantity)),
      ( var(Case0) -> told(cases(Quantity), Cases), member(Case0, Cases) ; true ),
      once(named(case(Quantity), Case0, Case)),
      told(estimate(Case, Quantity), [Value, Proof])
    },
    [estimated(estimate(Case, Quantity, Value, Proof))].
answered(Trust, why(Goal)) -->
    !,
    { must_be(callable, Goal),
      findall(Goal-Proofs, proofs(Trust, Goal, Proofs), Answers),
      member(Goal-Proofs, Answers),
      phrase(explanation(Proofs), Codes),
      format("~s", [Codes])
    }.
answered(any, Goal) -->
    { \+ of_knowledge(Goal), functor(Goal, Name, Arity), \+ own_predicate(Name/Arity) },
    !,
    { user:Goal },
    [test(Goal)].
answered(_, Goal) -->
    { Goal = value(_, Attribute, _), atom(Attribute) -> told(require_attribute(Attribute), _) ; true },
    ( helped(Goal) ; consequence(Goal) ).

%   What the ontology entails of derived facts. The rules themselves see only the superclasses among these.
consequence(Goal) -->
    { \+ \+ relation(Goal, _, _, _),
      told(has_consequences, true),
      pattern(Goal, Fact),
      relation(Fact, Relation, Subject, Object),
      pair(consequences(Relation), Subject, Object)
    },
    [fact(Fact)].

proportional(Predicate, Quantity0, Influence0, Context0) -->
    { maplist(named, [attribute, attribute, context], [Quantity0, Influence0, Context0], Arguments),
      told(qprops(Predicate), Qprops),
      maplist(require_quantity, [Quantity0, Influence0]),
      member(Arguments, Qprops),
      Fact =.. [Predicate|Arguments]
    },
    [learned(Fact)].

require_quantity(Name) :-
    ( atom(Name) -> told(require_quantity(Name), _) ; true ).

%!  proofs(+Trust, +Goal, -Proofs:list) is nondet.
%   Proofs holds a proof of each part of one answer to Goal. A derived fact is proved once, however often it is used.
proofs(Trust, Goal, Proofs) :-
    proved(answered(Trust), Goal, Premises, []),
    empty_assoc(Shown),
    foldl(proof, Premises, Proofs, Shown, _).

proof(fact(Fact), Proof) --> fact_proof(Fact, Proof).
proof(learned(level(Case, Quantity, Context, Level)), placed(Fact, Origin, From, Below, Proofs)) -->
    !,
    { told(grounds(level(Case, Quantity, Context, Level)), placed(Fact, Origin, From, Below, Overrides)),
      findall(fact(Value), fact(value(Case, Quantity, _), Value), Premises)
    },
    foldl(proof, Premises, Values),
    { append(Values, Overrides, Proofs) }.
proof(learned(Fact), Proof) --> { told(grounds(Fact), Proof) }.
proof(estimated(Fact), estimated(Fact)) --> [].
proof(helper(Goal, Premises), helper(Goal, Proofs)) --> foldl(proof, Premises, Proofs).
proof(test(Goal), test(Goal)) --> [].
proof(absent(Goal), absent(Goal)) --> [].
proof(every(Condition, Action), every(Condition, Action)) --> [].

fact_proof(Fact, Proof, Shown0, Shown) :-
    told(grounds(Fact), Grounds),
    (   Grounds \== none
    ->  completed(Grounds, Proof, Shown0, Shown)
    ;   get_assoc(Fact, Shown0, _)
    ->  Proof = above(Fact), Shown = Shown0
    ;   put_assoc(Fact, Shown0, shown, Shown1),
        once(reason(Fact, Derived, Reason)),
        derivation(Reason, Derived, Proof, Shown1, Shown)
    ).

%   Python leaves as fact(Fact) each premise of an entailment that a rule derives.
completed(fact(Fact), Proof) --> !, fact_proof(Fact, Proof).
completed(entailed(Fact, Axiom, Grounds), entailed(Fact, Axiom, Proofs)) --> !, foldl(completed, Grounds, Proofs).
completed(median(Fact, Grounds), median(Fact, Proofs)) --> !, foldl(completed, Grounds, Proofs).
completed(Proof, Proof) --> [].

reason(rdf(Case, 'rdf:type', Class), Fact, Reason) :- reason(isa(Case, Class), Fact, Reason).
reason(rdf(Case, Attribute, Value), Fact, Reason) :- reason(value(Case, Attribute, Value), Fact, Reason).
reason(isa(Case, Class), isa(Case, Class), Reason) :- derived(isa(Case, Class), Reason).
reason(value(Case, Attribute, Value), value(Case, Attribute, Value), Reason) :-
    derived(value(Case, Attribute, Found), Reason),
    Found == Value.

derivation(by(clause(_, _, Rule), Premises), Fact, derived(Fact, Rule, Proofs)) -->
    foldl(proof, Premises, Proofs).
derivation(narrower(_, Narrow, Reason), isa(Case, Class), entailed(isa(Case, Class), subclass, [Member, Kind])) -->
    derivation(Reason, isa(Case, Narrow), Member),
    fact_proof(genls(Narrow, Class), Kind).
