:- encoding(utf8).
:- module(consistency, [consistency/3, uncontested/2, compatible/2, joined/3]).
:- set_prolog_flag(optimise, true).

/** <module> Structural consistency: one-to-one and parallel connectivity

A commitment is commitment(Members, Bits, Nogoods): the hypotheses that something
needs, as an ordset and again as a bit set, and the bit set of those it rules out.
Verdicts has one argument a hypothesis: `bad`, or good(Commitment, Choices).
Choices is `none`, or for a commutative pair the good children of each argument.
*/

%!  uncontested(+Network, -Members:ordset) is semidet.
%   Succeeds if no two hypotheses compete and none is bad or commutative. Then
%   every kernel would merge with every other, so the search can be skipped.
uncontested(Network, Members) :-
    compound_name_arguments(Network, _, Hypotheses),
    sides(Hypotheses, 1, Members, Bases, Targets),
    distinct_ids(Bases),
    distinct_ids(Targets).

sides([], _, [], [], []).
sides([mh(B, T, Links)|Hypotheses], Id, [Id|Ids], [B|Bases], [T|Targets]) :-
    ( Links == leaf -> true ; Links = ordered(_, _) ),
    Next is Id + 1,
    sides(Hypotheses, Next, Ids, Bases, Targets).

distinct_ids(Ids) :-
    sort(Ids, Distinct),
    same_length(Ids, Distinct).

%!  consistency(+Cases, +Network, -Verdicts) is det.
consistency(Base-Target, Network, Verdicts) :-
    users(1, Base, Network, BaseUsers),
    users(2, Target, Network, TargetUsers),
    compound_name_arguments(Network, _, Hypotheses),
    compound_name_arity(Network, _, Count),
    compound_name_arity(Verdicts, verdicts, Count),
    foldl(judge(world(Base-Target, Network, BaseUsers-TargetUsers, Verdicts)), Hypotheses, 1, _).

%   Argument N of Users is the bit set of the hypotheses that use item N on that side.
users(Side, Description, Network, Users) :-
    findall(Item-Id, ( arg(Id, Network, Hypothesis), arg(Side, Hypothesis, Item) ), Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    compound_name_arity(Description, _, Count),
    compound_name_arity(Users, users, Count),
    maplist(users_at(Users), Groups).

users_at(Users, Item-Ids) :-
    bits(Ids, 0, Bits),
    arg(Item, Users, Bits).

bits([], Bits, Bits).
bits([Id|Ids], Bits0, Bits) :-
    Bits1 is Bits0 \/ (1 << Id),
    bits(Ids, Bits1, Bits).

judge(World, mh(B, T, Links), Id, Next) :-
    World = world(_, _, BaseUsers-TargetUsers, Verdicts),
    (   needs(Links, B, T, World, Needs, Choices),
        arg(B, BaseUsers, SameBase),
        arg(T, TargetUsers, SameTarget),
        Own is 1 << Id,
        Rivals is SameBase xor SameTarget,  % only this hypothesis is in both
        foldl(joined, Needs, commitment([Id], Own, Rivals), Commitment),
        Commitment = commitment(_, Bits, Nogoods),
        Bits /\ Nogoods =:= 0
    ->  arg(Id, Verdicts, good(Commitment, Choices))
    ;   arg(Id, Verdicts, bad)
    ),
    Next is Id + 1.

needs(leaf, _, _, _, [], none).
needs(ordered(Children, Functions), _, _, world(_, _, _, Verdicts), Needs, none) :-
    append(Functions, Children, Ids),
    maplist(commitment(Verdicts), Ids, Needs).
needs(commutative(Children, Functions), B, T, world(Base-Target, Network, _, Verdicts), Needs, Choices) :-
    sort(Children, Distinct),
    include(good(Verdicts), Distinct, Good),
    choice_sets(1, Base, B, Network, Good, BaseChoices),
    choice_sets(2, Target, T, Network, Good, TargetChoices),
    append(BaseChoices, TargetChoices, Choices),
    maplist(common_to(Verdicts), Choices, Common),
    maplist(commitment(Verdicts), Functions, ForFunctions),
    append(ForFunctions, Common, Needs).

good(Verdicts, Id) :-
    arg(Id, Verdicts, good(_, _)).

commitment(Verdicts, Id, Commitment) :-
    arg(Id, Verdicts, good(Commitment, _)).

choice_sets(Side, Description, Item, Network, Children, Sets) :-
    arg(Item, Description, expression(_, Arguments, _, _, _)),
    maplist(choice_set(Side, Network, Children), Arguments, Sets).

choice_set(Side, Network, Children, Argument, Set) :-
    include(uses(Side, Network, Argument), Children, Set).

uses(Side, Network, Item, Id) :-
    arg(Id, Network, Hypothesis),
    arg(Side, Hypothesis, Item).

%   Fails on an empty choice set: that argument has no partner.
common_to(Verdicts, Ids, Common) :-
    maplist(commitment(Verdicts), Ids, [First|Rest]),
    foldl(in_both, Rest, First, Common).

in_both(commitment(Members1, Bits1, Nogoods1), commitment(Members2, Bits2, Nogoods2),
        commitment(Members, Bits, Nogoods)) :-
    ord_intersection(Members1, Members2, Members),
    Bits is Bits1 /\ Bits2,
    Nogoods is Nogoods1 /\ Nogoods2.

%!  joined(+Commitment1, +Commitment2, -Both) is det.
joined(commitment(Members1, Bits1, Nogoods1), commitment(Members2, Bits2, Nogoods2),
       commitment(Members, Bits, Nogoods)) :-
    append(Members1, Members2, All),
    sort(All, Members),
    Bits is Bits1 \/ Bits2,
    Nogoods is Nogoods1 \/ Nogoods2.

%!  compatible(+Commitment1, +Commitment2) is semidet.
%   Neither needs what the other rules out.
compatible(commitment(_, Bits1, Nogoods1), commitment(_, Bits2, Nogoods2)) :-
    Bits2 /\ Nogoods1 =:= 0,
    Bits1 /\ Nogoods2 =:= 0.
