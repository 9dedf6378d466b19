:- encoding(utf8).
:- module(wording, [explanation//1]).
:- use_module(library(dcg/basics), [atom//1]).

/** <module> A proof tree in words

A proof is one of these, where Proofs are those of its premises:

  - stated(Fact), or above(Fact) if it was proved earlier in the tree
  - entailed(Fact, Axiom, Proofs) and derived(Fact, Rule, Proofs)
  - median(Fact, Proofs), where a case has several values of a quantity
  - placed(Level, Origin, From, Below, Proofs), where Origin is `stated` or `learned`, and a cut point may be `none`
  - learned(Qprop, Strength), and overruled(Qprop, Proofs), which rests on override(Name, Text)
  - estimated(estimate(Case, Quantity, Value, proof(Range, Analogs, Notes))), as docs/prolog.md describes
  - helper(Goal, Proofs), test(Goal), absent(Goal) and every(Condition, Action)

    ?- phrase(explanation([stated(isa(ada, player))]), Codes), format("~s", [Codes]).
    ada belongs to player, as stated.
*/

%!  explanation(+Proofs:list)// is det.
%   A line for each step, with its premises indented under it.
explanation(Proofs) -->
    steps(Proofs, 0).

steps([], _) --> [].
steps([Proof|Proofs], Depth) -->
    indent(Depth),
    step(Proof, Premises),
    ( { Premises == [] } -> ".\n" ; ":\n" ),
    { Deeper is Depth + 1 },
    steps(Premises, Deeper),
    steps(Proofs, Depth).

%   A long chain stops moving to the right.
indent(Depth) -->
    { Width is 2 * min(Depth, 20) },
    formatted("~*c", [Width, 0' ]).

step(stated(Fact), []) --> claim(Fact), ", as stated".
step(above(Fact), []) --> claim(Fact), ", as shown above".
step(entailed(Fact, Axiom, Proofs), Proofs) --> claim(Fact), ", by entailment (", word(Axiom), ")".
step(median(Fact, Proofs), Proofs) --> claim(Fact), ", the median of its values".
step(derived(Fact, Rule, Proofs), Proofs) --> claim(Fact), ", by the rule for ", word(Rule).
step(placed(Level, Origin, From, Below, Proofs), Proofs) --> claim(Level), ", ", origin(Origin), cuts(From, Below).
step(learned(Qprop, Strength), []) --> claim(Qprop), ", ", origin(learned), strength(Strength).
step(overruled(Qprop, Overrides), Overrides) --> claim(Qprop), ", as an expert set".
step(override(Name, Text), []) --> "override ", word(Name), ": ", word(Text).
step(helper(Goal, Proofs), Proofs) --> goal(Goal), " holds, by the rules".
step(test(Goal), []) --> test(Goal).
step(absent(Goal), []) --> { comparison(Goal) }, !, test(Goal), " is false".
step(absent(Goal), []) --> "nothing shows that ", claim(Goal).
step(every(Condition, Action), []) --> "whenever ", claim(Condition), ", ", claim(Action).
step(estimated(estimate(Case, Quantity, Value, proof(range(Level, Low, High), Analogs, Notes))), Premises) -->
    { Percent is 100 * Level, append(Analogs, Notes, Premises) },
    word(Case), " has an estimated ", word(Quantity), " of ", word(Value),
    " (", word(Percent), "% range: ", word(Low), " to ", word(High), ")".
step(analog(Case, Weight, Known, Adjusted, Details), Details) -->
    { Percent is 100 * Weight },
    word(Case), " has ", word(Known), ", adjusted to ", word(Adjusted), formatted(", and weighs ~1f%", [Percent]).
step(times(Attribute, Factor), []) --> "times ", word(Factor), " for ", word(Attribute).
step(plus(Attribute, Amount), []) -->
    { Size is abs(Amount) },
    ( { Amount < 0 } -> "less " ; "plus " ), word(Size), " for ", word(Attribute).
step(reason(Text), []) --> word(Text).
step(rule(Name), []) --> "rule applied: ", word(Name).
step(note(Text), []) --> word(Text).
step(warning(Text), []) --> "warning: ", word(Text).

origin(stated) --> "as stated".
origin(learned) --> "as CARVE learned".

cuts(none, none) --> !.
cuts(none, Below) --> !, " (below ", word(Below), ")".
cuts(From, none) --> !, " (from ", word(From), " up)".
cuts(From, Below) --> " (from ", word(From), " to below ", word(Below), ")".

strength(none) --> !.
strength(Strength) --> formatted(" (strength ~2f)", [Strength]).

claim((A, B)) --> !, claim(A), " and ", claim(B).
claim((A ; B)) --> !, claim(A), " or ", claim(B).
claim(value(Case, Attribute, Value)) --> { var(Value) }, !, word(Case), " has any ", word(Attribute).
claim(value(Case, Attribute, Value)) --> !, word(Case), " has ", word(Attribute), " ", word(Value).
claim(isa(Case, Class)) --> !, word(Case), " belongs to ", word(Class).
claim(genls(Narrow, Wide)) --> !, word(Narrow), " is a kind of ", word(Wide).
claim(rdf(Subject, Property, Object)) --> !, word(Subject), " has ", word(Property), " ", word(Object).
claim(level(Case, Quantity, Context, Level)) --> !, word(Case), " has ", word(Level), " ", word(Quantity), among(Context).
claim(qprop(Quantity, Influence, Context)) --> !, word(Quantity), " rises with ", word(Influence), among(Context).
claim(qprop_minus(Quantity, Influence, Context)) --> !, word(Quantity), " falls with ", word(Influence), among(Context).
claim(Goal) --> test(Goal).

among(Context) --> " among ", ( { Context == all } -> "all cases" ; word(Context) ).

comparison(Goal) :-
    Goal =.. [Operator, _, _],
    current_op(700, xfx, Operator).

test(Goal) --> { comparison(Goal) }, !, { Goal =.. [Operator, Left, Right] }, word(Left), " ", atom(Operator), " ", word(Right).
test(Goal) --> goal(Goal).

goal(Goal) -->
    { Goal =.. [Name|Arguments] },
    ( { Arguments == [] } -> word(Name) ; word(Name), "(", words(Arguments), ")" ).

words([]) --> [].
words([First|Rest]) --> word(First), ( { Rest == [] } -> [] ; ", ", words(Rest) ).

word(Term) --> { var(Term) }, !, "something".
word(Number) --> { number(Number) }, !, amount(Number).
word(Text) --> { atomic(Text) }, !, { format(codes(Codes), "~w", [Text]), maplist(printable, Codes, Safe) }, Safe.
word(Term) -->
    { mapsubterms(shortened, Term, Short) },
    formatted("~W", [Short, [max_depth(12), quoted(true), spacing(next_argument)]]).

shortened(Float, Short) :-
    float(Float),
    abs(Float) < 1.0e15,
    ( Float =:= round(Float) -> Short is round(Float) ; format(atom(Digits), "~6g", [Float]), atom_number(Digits, Short) ).

%   About six digits, and all of a whole number's. A year has no comma.
amount(Number) -->
    { Size is abs(Number) },
    (   { Size >= 1.0e15 } -> formatted("~6g", [Number])
    ;   { Size >= 100_000 ; Size >= 10_000, Number =:= round(Number) } -> { Whole is round(Number) }, formatted("~D", [Whole])
    ;   formatted("~6g", [Number])
    ).

%   A user's text must not drive the terminal.
printable(Code, Safe) :-
    ( code_type(Code, cntrl) -> Safe = 0'? ; Safe = Code ).

formatted(Format, Arguments, Codes, Rest) :-
    format(codes(Codes, Rest), Format, Arguments).
