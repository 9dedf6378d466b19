:- encoding(utf8).
:- module(sme, [sme/4, best_mapping/3, correspondence/4, sme4_local_score/3]).
:- reexport(description, [describe/3]).
:- reexport(inferences).
:- reexport(scores, [self_score/3]).
:- use_module(consistency).
:- use_module(description, [entity_id/3]).
:- use_module(greedy_merge).
:- use_module(hypotheses).
:- use_module(kernels).
:- use_module(scores, [merge_scores/6, final_score/5]).

/** <module> The Structure-Mapping Engine (Falkenhainer, Forbus and Gentner, 1989)

Cases is Base-Target, two descriptions. A mapping is mapping(Score, Pairs), where
Pairs is an ordset of BaseId-TargetId. The behaviour is that of SME v4 at its
default settings; predicates named sme4_... hold what is peculiar to it.
*/

:- meta_predicate sme(3, +, +, -), best_mapping(3, +, -).

%!  sme(:Local, +Cases, +Constraints:list, -Mappings:list) is det.
%   Mappings come best first; there is none if the cases share nothing.
%   call(Local, BaseExpression, TargetExpression, Score) gives local scores.
%   Constraints are required(Base, Target) and excluded(Base, Target), on entities.
sme(Local, Cases, Constraints, Mappings) :-
    Cases = Base-Target,
    maplist(numbered(Cases), Constraints, Numbered),
    hypotheses(Base, Target, Numbered, Network),
    (   uncontested(Network, Members)
    ->  ( Members == [] -> Found = [] ; Found = [Members-Members] )
    ;   search(Local, Cases, Network, Found)
    ),
    findall(B-T, member(required(B, T), Numbered), Required),
    maplist(mapping(Local, Cases, Network, Required), Found, Scored),
    sort(2, @<, Scored, Distinct),
    map_list_to_pairs(rank, Distinct, Ranked),
    keysort(Ranked, Sorted),
    pairs_values(Sorted, Mappings).

numbered(Base-Target, Constraint, Numbered) :-
    Constraint =.. [Kind, BaseName, TargetName],
    entity_id(Base, BaseName, B),
    entity_id(Target, TargetName, T),
    Numbered =.. [Kind, B, T].

search(Local, Cases, Network, Found) :-
    Cases = Base-_,
    consistency(Cases, Network, Verdicts),
    findall(Id, arg(Id, Verdicts, good(_, _)), Good),
    parents(Network, Good, Parents),
    merge_scores(Local, Cases, Network, Good, Parents, Scores),
    include(top(Base, Network, Parents), Good, Tops),
    greedy_merge(Base, Network, evidence(Verdicts, Scores), Tops, Partials),
    maplist(members(Network, Verdicts), Partials, Found).

top(Base, Network, Parents, Id) :-
    arg(Id, Parents, Above),
    var(Above),
    arg(Id, Network, mh(B, _, _)),
    \+ arg(B, Base, function(_)).

members(Network, Verdicts, partial(_, _, Commitment, _, _), Members-Counted) :-
    Commitment = commitment(Members, _, _),
    with_guesses(Network, Verdicts, Commitment, Counted).

mapping(Local, Cases, Network, Required, Members-Counted, mapping(Score, Pairs)) :-
    final_score(Local, Cases, Network, Counted, Score),
    foldl(pair(Network), Members, All, Required),
    sort(All, Pairs).

pair(Network, Id, [B-T|Pairs], Pairs) :-
    arg(Id, Network, mh(B, T, _)).

rank(mapping(Score, _), Rank) :-
    Rank is -round(Score * 1.0e9).

%!  best_mapping(:Local, +Cases, -Mapping) is det.
%   Mapping is empty, with score 0, if the cases share nothing.
best_mapping(Local, Cases, Mapping) :-
    sme(Local, Cases, [], Mappings),
    ( Mappings = [Best|_] -> Mapping = Best ; Mapping = mapping(0, []) ).

%!  correspondence(+Cases, +Mapping, ?BaseItem, ?TargetItem) is nondet.
%   The items are as description.pl gives them.
correspondence(Base-Target, mapping(_, Pairs), BaseItem, TargetItem) :-
    member(B-T, Pairs),
    arg(B, Base, BaseItem),
    arg(T, Target, TargetItem).

%!  sme4_local_score(+BaseExpression, +TargetExpression, -Score) is det.
sme4_local_score(e(P, _, _), e(Q, _, _), Score) :-
    ( P == Q -> Score = 0.0005 ; Score = 0.0002 ).
