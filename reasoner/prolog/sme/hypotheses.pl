:- encoding(utf8).
:- module(hypotheses, [hypotheses/4, children/2, parents/3]).
:- set_prolog_flag(optimise, true).

/** <module> Match hypotheses, by tiered identicality

The network is a compound of mh(BaseId, TargetId, Links), children before
parents. Links is one of:

  - `leaf`, for two entities or two functions
  - ordered(Children, Functions) or commutative(Children, Functions), where
    Functions holds the hypothesis that pairs the predicates, if they are functions
  - `bad`, where some argument does not align or a constraint forbids the pair

Predicates that are not functions only ever match themselves, so they need no
hypothesis. Constraints are required(BaseId, TargetId) and excluded(BaseId, TargetId).
*/

hypothesis_limit(60_000).

%!  hypotheses(+Base, +Target, +Constraints:list, -Network) is det.
%   @throws too_large(Count, Limit) before the work is done.
hypotheses(Base, Target, Constraints, Network) :-
    seeds_by_predicate(Base, BaseSeeds),
    seeds_by_predicate(Target, TargetSeeds),
    shared(BaseSeeds, TargetSeeds, Shared, 0, Seeds),
    within_limit(Seeds),
    seeds(Shared, Base-Target, Mentions, Required),
    convlist(required_mention, Constraints, Required),
    keysort(Mentions, Sorted),
    number_hypotheses(Sorted, none, 0, _, Free, Count),
    within_limit(Count),
    constrained(Constraints, Free, Hypotheses),
    compound_name_arguments(Network, network, Hypotheses).

within_limit(Count) :-
    hypothesis_limit(Limit),
    ( Count =< Limit -> true ; throw(too_large(Count, Limit)) ).

seeds_by_predicate(Description, Groups) :-
    compound_name_arguments(Description, _, Items),
    seed_keys(Items, 1, Keyed),
    keysort(Keyed, Sorted),
    group_pairs_by_key(Sorted, Groups).

seed_keys([], _, []).
seed_keys([Item|Items], Id, Keyed) :-
    (   Item = expression(e(Predicate, _, _), Arguments, _, _, specific)
    ->  length(Arguments, Arity),
        Keyed = [Predicate/Arity-Id|Rest]
    ;   Keyed = Rest
    ),
    Next is Id + 1,
    seed_keys(Items, Next, Rest).

shared([Key1-Bases|Rest1], [Key2-Targets|Rest2], Shared, Count0, Count) :-
    !,
    (   Key1 == Key2
    ->  Shared = [Bases-Targets|More],
        length(Bases, Rows), length(Targets, Columns),
        Count1 is Count0 + Rows * Columns,
        shared(Rest1, Rest2, More, Count1, Count)
    ;   Key1 @< Key2
    ->  shared(Rest1, [Key2-Targets|Rest2], Shared, Count0, Count)
    ;   shared([Key1-Bases|Rest1], Rest2, Shared, Count0, Count)
    ).
shared(_, _, [], Count, Count).

% A mention is (BaseId-TargetId)-(Id-Links). Mentions of one pair are unified
% afterwards, so a parent can refer to a child before the child has a number.
seeds([], _) --> [].
seeds([Bases-Targets|Shared], Cases) -->
    seed_rows(Bases, Targets, Cases),
    seeds(Shared, Cases).

seed_rows([], _, _) --> [].
seed_rows([B|Bases], Targets, Cases) -->
    seed_row(Targets, B, Cases),
    seed_rows(Bases, Targets, Cases).

seed_row([], _, _) --> [].
seed_row([T|Targets], B, Cases) -->
    grow(B, T, Cases, _),
    seed_row(Targets, B, Cases).

grow(B, T, Cases, Id) -->
    { Cases = Base-Target,
      arg(B, Base, expression(_, Bs, BaseTier, Order, _)),
      arg(T, Target, expression(_, Ts, TargetTier, _, _))
    },
    [(B-T)-(Id-Links)],
    function_pair(BaseTier, TargetTier, Functions),
    links(Order, Bs, Ts, Cases, Functions, Links).

function_pair(relation, _, []) --> [].
function_pair(function(B), function(T), [Id]) --> [(B-T)-(Id-leaf)].

links(ordered, Bs, Ts, Cases, Functions, Links) -->
    in_parallel(Bs, Ts, Cases, Children),
    { maplist(var, Children) -> Links = ordered(Children, Functions) ; Links = bad }.
links(commutative, Bs, Ts, Cases, Functions, commutative(Children, Functions)) -->
    { findall(B-T, ( member(B, Bs), member(T, Ts) ), Crossed),
      pairs_keys_values(Crossed, Lefts, Rights)
    },
    in_parallel(Lefts, Rights, Cases, Attempts),
    { include(var, Attempts, Children) }.

in_parallel([], [], _, []) --> [].
in_parallel([B|Bs], [T|Ts], Cases, [Child|Children]) -->
    { Cases = Base-Target, arg(B, Base, BaseItem), arg(T, Target, TargetItem) },
    (   { aligned(BaseItem, TargetItem, How) }
    ->  argument(How, B, T, Cases, Child)
    ;   { Child = unaligned }
    ),
    in_parallel(Bs, Ts, Cases, Children).

argument(entities, B, T, _, Id) --> [(B-T)-(Id-leaf)].
argument(seed, B, T, _, Id) --> [(B-T)-(Id-_)].
argument(under_parent, B, T, Cases, Id) --> grow(B, T, Cases, Id).

%   Tiered identicality: different functions match, but only under a matching parent.
aligned(entity(_), entity(_), entities).
aligned(expression(e(P, _, _), Bs, BaseTier, _, Reach), expression(e(Q, _, _), Ts, TargetTier, _, _), How) :-
    same_length(Bs, Ts),
    (   P == Q
    ->  ( Reach == specific -> How = seed ; How = under_parent )
    ;   BaseTier = function(_), TargetTier = function(_), How = under_parent
    ).

required_mention(required(B, T), (B-T)-(_-leaf)).

number_hypotheses([], _, Count, _, [], Count).
number_hypotheses([Pair-(Id-Links)|Mentions], Previous, Count0, PreviousLinks, Hypotheses, Count) :-
    (   Pair == Previous
    ->  Id = Count0, Links = PreviousLinks, Hypotheses = Rest
    ;   Id is Count0 + 1, Pair = B-T, Hypotheses = [mh(B, T, Links)|Rest]
    ),
    number_hypotheses(Mentions, Pair, Id, Links, Rest, Count).

constrained([], Hypotheses, Hypotheses).
constrained([First|Rest], Free, Hypotheses) :-
    maplist(constrain([First|Rest]), Free, Hypotheses).

constrain(Constraints, mh(B, T, Links0), mh(B, T, Links)) :-
    ( member(Constraint, Constraints), forbids(Constraint, B, T) -> Links = bad ; Links = Links0 ).

forbids(excluded(B, T), B, T).
forbids(required(B, Other), B, T) :- Other \== T.
forbids(required(Other, T), B, T) :- Other \== B.

%!  children(+Links, -Children:ordset) is det.
children(leaf, []).
children(bad, []).
children(ordered(Ids, _), Children) :- sort(Ids, Children).
children(commutative(Ids, _), Children) :- sort(Ids, Children).

%!  parents(+Network, +Ids:list, -Parents) is det.
%   Argument N of Parents lists those of Ids that have hypothesis N as a child.
%   It is unbound where there is none.
parents(Network, Ids, Parents) :-
    edges(Ids, Network, Edges, []),
    keysort(Edges, Sorted),
    group_pairs_by_key(Sorted, Groups),
    compound_name_arity(Network, _, Count),
    compound_name_arity(Parents, parents, Count),
    maplist(parents_at(Parents), Groups).

parents_at(Parents, Child-Ids) :-
    arg(Child, Parents, Ids).

edges([], _) --> [].
edges([Id|Ids], Network) -->
    { arg(Id, Network, mh(_, _, Links)), children(Links, Children) },
    edges_to(Children, Id),
    edges(Ids, Network).

edges_to([], _) --> [].
edges_to([Child|Children], Parent) --> [Child-Parent], edges_to(Children, Parent).
