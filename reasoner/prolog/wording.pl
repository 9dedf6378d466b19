:- encoding(utf8).
:- module(wording, [reason//2, refusal//2, cycl//1]).
:- use_module(library(dcg/basics), [atom//1]).

/** <module> The parts of a proof, in English

Topic is topic(Quantity, Noun), where Noun is what the cases are called.
*/

%!  reason(+Reason, +Topic)// is det.
reason(alike(Likeness, Label, Tie), topic(Quantity, Noun)) -->
    likeness(Likeness, Label, Noun), ", and ", atom(Quantity), " ", tie(Tie, Label).
reason(shared(Fact), _) -->
    "both play the same part in ", cycl(Fact).
reason(pinned, _) -->
    "it was pinned".
reason(linked(Path, Reached, record(Uses, Error)), topic(Quantity, _)) -->
    path(Path), middle_of(Reached),
    { Cases is round(Uses), Percent is round(100 * Error) },
    "; on ", atom(Cases), " known cases, this path erred in ", atom(Quantity), " ", atom(Percent),
    "% as much as guessing".
reason(active(Activation, Base, Spreading, Mismatch, Noise), _) -->
    "its activation is ", decimal(Activation), ", from a mismatch of ", decimal(Mismatch),
    term("base level", Base), term("spreading", Spreading), term("noise", Noise).
reason(proportion(Pair, Dissimilarity), _) -->
    proportion(Pair), ", with dissimilarity ", decimal(Dissimilarity).

term(_, Value) --> { Value =:= 0 }, !.
term(Name, Value) --> ", ", atom(Name), " ", decimal(Value).

decimal(Number, Codes, Rest) :-
    format(codes(Codes, Rest), "~3f", [Number]).

proportion(none) --> "it is close to the target as it stands".
proportion(pair(A, ValueOfA, B, ValueOfB)) -->
    "it is to the target as ", atom(A), " (", atom(ValueOfA), ") is to ", atom(B), " (", atom(ValueOfB), ")".

path([]) --> !, "it is another quantity of the target itself".
path([forward(Relation)]) --> !, "it is the target's ", atom(Relation).
path([backward(Relation)]) --> !, "the target is its ", atom(Relation).
path([forward(Relation), hub(Hub), backward(Relation)]) --> !, "both have ", atom(Relation), " ", atom(Hub).
path([backward(Relation), hub(Hub), forward(Relation)]) --> !, "both are ", atom(Relation), " of ", atom(Hub).
path([First, hub(Hub), Second]) --> link(First, "the target", Hub), ", and ", link(Second, Hub, "this case").

link(forward(Relation), From, To) --> atom(From), " has ", atom(Relation), " ", atom(To).
link(backward(Relation), From, To) --> atom(To), " has ", atom(Relation), " ", atom(From).

middle_of(1) --> !.
middle_of(Count) --> " (it is the middle one of ", atom(Count), " such)".

likeness(band(Band), Label, Noun) --> "both are ", atom(Band), " in ", atom(Label), " among ", atom(Noun).
likeness(stretch(Stretch), Label, _) --> "in ", atom(Label), " both lie ", atom(Stretch).
likeness(value(Value), Label, _) --> "both have ", atom(Label), " ", atom(Value).
likeness(close, Label, _) --> "both are close in ", atom(Label).
likeness(nearest, Label, _) --> "it is among the nearest in ", atom(Label).

tie(learned(Direction), Label) --> direction(Direction), atom(Label).
tie(stated(Direction), Label) --> direction(Direction), atom(Label), " (stated)".

direction(rises) --> "rises with ".
direction(falls) --> "falls with ".
direction(varies) --> "depends on ".

%!  refusal(+Why, +Topic)// is det.
refusal(nothing_in_common, _) -->
    "it is like the target in nothing that is known of both".
refusal(unsupported, topic(Quantity, _)) -->
    "it is like the target in nothing that ", atom(Quantity), " is stated to depend on".
refusal(counterpart_lacks_value(Entity), topic(Quantity, _)) -->
    "the target maps to ", atom(Entity), ", whose ", atom(Quantity), " is unknown".
refusal(untried(Path), _) -->
    path(Path), ", but too few known cases have such a link to learn from".
refusal(misleading(Path), _) -->
    path(Path), ", but on the known cases that path did worse than guessing".

%!  cycl(+Expression)// is det.
cycl(e(Predicate, Arguments, _)) --> !, "(", atom(Predicate), arguments(Arguments), ")".
cycl(Entity) --> atom(Entity).

arguments([]) --> [].
arguments([Argument|Arguments]) --> " ", cycl(Argument), arguments(Arguments).
