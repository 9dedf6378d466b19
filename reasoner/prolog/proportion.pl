:- encoding(utf8).
:- module(proportion, [triple_verdict/2, best_triples/3]).

/** <module> Which proportions a : b :: c : target give a value

A candidate's evidence is triple(Dissimilarity, Count, Pair). Pair is pair(A, ValueOfA, B, ValueOfB),
or `none` where a is b; Count says how many triples it stands for.
*/

%!  triple_verdict(+Candidate, -Analog:dict) is det.
triple_verdict(candidate(Id, Pinned, triple(Dissimilarity, Count, Pair)),
               analog{id: Id, pinned: Pinned, cost: Dissimilarity, count: Count,
                      reasons: [proportion(Pair, Dissimilarity)]}).

%!  best_triples(+Ranked:list, +Wanted, -Best:list) is det.
%   Best stands for the Wanted least dissimilar triples, and all that tie with the last of those.
best_triples(Ranked, Wanted, Best) :-
    with_ties(Ranked, Wanted, none, Best).

with_ties([Triple|Triples], Wanted, Last, [Triple|Best]) :-
    _{cost: Cost, count: Count} :< Triple,
    ( Wanted > 0 ; Cost == Last ),
    !,
    Left is Wanted - Count,
    with_ties(Triples, Left, Cost, Best).
with_ties(_, _, _, []).
