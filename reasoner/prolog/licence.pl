:- encoding(utf8).
:- module(licence, [license/3]).
:- use_module(constants).
:- use_module(likeness).
:- use_module(links).
:- use_module(proportion).
:- use_module(recall).

/** <module> Which candidates become the analogs of an estimate

Each retriever sends one search(Criterion, Wanted, Candidates), and each of its candidates
is candidate(Id, Pinned, Evidence). The criterion names the module that judges the evidence:

  - likeness(...): likeness.pl, for cases found by their attributes or structure
  - links(...): links.pl, for cases found along a graph's links
  - recall(...) and `proportion`: recall.pl and proportion.pl, for those two theories

A judge gives refused(Id, Why), or a dict `analog` with `id`, `pinned`, `cost` and `reasons`,
and whatever else it found. The lower the cost, the better the analog.

    ?- license([search(recall(none), 1, [candidate(far, false, chunk(0, 0, 5, 0)),
                                         candidate(near, false, chunk(0, 0, 1, 0))])], [Best], []).
    Best = analog{cost:1, id:near, pinned:false, reasons:[active(-1, 0, 0, 1, 0)]}.
*/

%!  license(+Searches:list, -Analogs:list, -Refusals:list) is det.
%   Analogs holds each search's pinned candidates, and then its best. Ties keep their order.
license(Searches, Analogs, Refusals) :-
    maplist(outcome, Searches, Chosen, Refused),
    append(Chosen, Analogs),
    append(Refused, Refusals).

outcome(search(Criterion, Wanted, Candidates), Analogs, Refusals) :-
    verdicts(Criterion, Candidates, Verdicts),
    partition(is_dict, Verdicts, Licensed, Refusals),
    map_list_to_pairs(rank, Licensed, Keyed),
    keysort(Keyed, Sorted),
    pairs_values(Sorted, Ranked),
    partition(is_pinned, Ranked, Pinned, Others),
    maplist(promoted(Ranked), Pinned, Promoted),
    best(Criterion, Wanted, Pinned, Others, Best),
    append(Promoted, Best, Analogs).

verdicts(likeness(Probe), Candidates, Verdicts) :-
    likeness_verdicts(Probe, Candidates, Verdicts).
verdicts(links(Quantity), Candidates, Verdicts) :-
    maplist(link_verdict(Quantity), Candidates, Verdicts).
verdicts(recall(Cutoff), Candidates, Verdicts) :-
    convlist(recalled(Cutoff), Candidates, Verdicts).
verdicts(proportion, Candidates, Verdicts) :-
    maplist(triple_verdict, Candidates, Verdicts).

rank(Analog, Rank) :-
    rank_decimals(Decimals),
    Rank is round(Analog.cost * 10 ** Decimals).

is_pinned(Analog) :-
    get_dict(pinned, Analog, true).

%   A pinned analog counts as much as the best.
promoted([Best|_], Analog, Analog.put(_{cost: Best.cost, reasons: [pinned|Analog.reasons]})).

best(proportion, Wanted, _, Triples, Best) :-
    !,
    best_triples(Triples, Wanted, Best).
best(_, Wanted, Pinned, Others, Best) :-
    length(Pinned, Taken),
    Room is max(0, Wanted - Taken),
    findall(Analog, limit(Room, member(Analog, Others)), Best).
