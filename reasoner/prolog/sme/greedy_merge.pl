:- encoding(utf8).
:- module(greedy_merge, [greedy_merge/5]).
:- set_prolog_flag(optimise, true).
:- use_module(description, [root_ids/2, ids_within/3]).
:- use_module(kernels, [kernel/3, merged/4]).

/** <module> Greedy merge of kernels into mappings

Kernels under one base root are merged first, and those solutions with each other.
Keeping a root's structure together favours mappings that carry whole explanations.
*/

%!  greedy_merge(+Base, +Network, +Evidence, +Tops:ordset, -Partials:list) is det.
%   Partials are at most three mappings, each within 80% of the best merge score.
greedy_merge(Base, Network, Evidence, Tops, Partials) :-
    maplist(kernel(Evidence), Tops, All),
    compound_name_arity(Network, _, Count),
    compound_name_arity(Kernels, kernels, Count),
    maplist(kernel_at(Kernels), Tops, All),
    map_list_to_pairs(base_item(Network), All, Pairs),
    group_pairs_by_key(Pairs, Groups),
    list_to_assoc(Groups, ByItem),
    root_ids(Base, Roots),
    maplist(within_root(Base, ByItem, Evidence-Kernels), Roots, PerRoot),
    append(PerRoot, Solutions),
    sort(2, @<, Solutions, Pool),
    greedy(Pool, 0.8, 3, Evidence-Kernels, Partials).

kernel_at(Kernels, Top, Kernel) :-
    arg(Top, Kernels, Kernel).

base_item(Network, partial(_, [Top], _, _, _), Item) :-
    arg(Top, Network, mh(Item, _, _)).

within_root(Base, ByItem, Context, Root, Solutions) :-
    ids_within(Base, Root, Items),
    convlist(kernels_on(ByItem), Items, Lists),
    append(Lists, Candidates),
    length(Candidates, Unlimited),
    greedy(Candidates, 0, Unlimited, Context, Solutions).

kernels_on(ByItem, Item, Kernels) :-
    get_assoc(Item, ByItem, Kernels).

greedy(Candidates, Cutoff, Limit, Context, Kept) :-
    map_list_to_pairs(rank, Candidates, Ranked),
    keysort(Ranked, Sorted),
    pairs_values(Sorted, BestFirst),
    rounds(BestFirst, Limit, Cutoff, Context, [], 0, Best, Solutions),
    include(reaches(Cutoff, Best), Solutions, Kept).

% Rounding keeps the last bits of a float from deciding a tie.
rank(partial(Score, _, _, _, _), Rank) :-
    Rank is -round(Score * 1.0e9).

reaches(Cutoff, Best, partial(Score, _, _, _, _)) :-
    Score >= Cutoff * Best.

rounds([First|Candidates], Limit, Cutoff, Context, Earlier, Best0, Best, [Solution|Solutions]) :-
    Limit > 0,
    Context = Evidence-Kernels,
    absorb(Candidates, Evidence, First, Gathered, TurnedAway),
    absorb(Earlier, Evidence, Gathered, Solution, _),
    reaches(Cutoff, Best0, Solution),
    !,
    sme4_kernels_by_age(Kernels, Earlier, Gathered, Queue),
    arg(1, Solution, Score),
    Best1 is max(Best0, Score),
    Left is Limit - 1,
    rounds(TurnedAway, Left, Cutoff, Context, Queue, Best1, Best, Solutions).
rounds(_, _, _, _, _, Best, Best, []).

%   SME4 quirk: later rounds are offered earlier rounds' kernels in order of
%   creation, not of score.
sme4_kernels_by_age(Kernels, Earlier, partial(_, Tops, _, _, _), Queue) :-
    maplist(kernel_at(Kernels), Tops, Gathered),
    append(Earlier, Gathered, Queue).

absorb([], _, Solution, Solution, []).
absorb([Candidate|Candidates], Evidence, Solution0, Solution, TurnedAway) :-
    (   merged(Evidence, Solution0, Candidate, Solution1)
    ->  absorb(Candidates, Evidence, Solution1, Solution, TurnedAway)
    ;   TurnedAway = [Candidate|Rest],
        absorb(Candidates, Evidence, Solution0, Solution, Rest)
    ).
