:- encoding(utf8).
:- module(proportion, [best_triples/4]).

/** <module> Which proportions a : b :: c : target lend a value

A triple is triple(Id, Dissimilarity, Count, Pair). Pair is pair(A, ValueOfA, B, ValueOfB),
or `none` where a is b; Count says how many triples it stands for.
*/

%!  best_triples(+Triples:list, +Wanted, +Pinned:list, -Chosen:list) is det.
%   Chosen holds Id-Reasons for the pinned triples, and then for the Wanted least dissimilar
%   with all that tie with the last of those. Ties keep their order.
best_triples(Triples, Wanted, Pinned, Chosen) :-
    partition(is_pinned(Pinned), Triples, Insisted, Others),
    sort(2, @=<, Others, Ranked),
    with_ties(Ranked, Wanted, none, Best),
    findall(Id-[pinned, proportion(Pair, Off)], member(triple(Id, Off, _, Pair), Insisted), First),
    findall(Id-[proportion(Pair, Off)], member(triple(Id, Off, _, Pair), Best), Rest),
    append(First, Rest, Chosen).

is_pinned(Pinned, triple(Id, _, _, _)) :-
    memberchk(Id, Pinned).

with_ties([Triple|Triples], Wanted, Last, [Triple|Best]) :-
    Triple = triple(_, Off, Count, _),
    ( Wanted > 0 ; Off == Last ),
    !,
    Left is Wanted - Count,
    with_ties(Triples, Left, Off, Best).
with_ties(_, _, _, []).
