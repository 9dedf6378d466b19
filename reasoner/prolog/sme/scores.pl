:- encoding(utf8).
:- module(scores, [merge_scores/6, final_score/5, self_score/3]).
:- set_prolog_flag(optimise, true).
:- use_module('../constants', [trickle_down/1]).
:- use_module(hypotheses, [parents/3]).

/** <module> Structural evaluation by trickle-down

An item scores its local score plus a multiple of its parents' scores, so a match
under higher-order structure counts for more. Local is a closure:
call(Local, BaseExpression, TargetExpression, Score).
*/

:- meta_predicate merge_scores(3, +, +, +, +, -), final_score(3, +, +, +, -), self_score(3, +, -).

%!  merge_scores(:Local, +Cases, +Network, +Good:ordset, +Parents, -Scores) is det.
%   Argument N of Scores is the score that steers the merge, for each N in Good.
merge_scores(Local, Cases, Network, Good, Parents, Scores) :-
    trickle(Local, Cases, Network, Good, Parents, counted_parents(Network), Scores, _).

%!  final_score(:Local, +Cases, +Network, +Members:ordset, -Score) is det.
%   Nothing outside Members contributes.
final_score(Local, Cases, Network, Members, Score) :-
    parents(Network, Members, Parents),
    trickle(Local, Cases, Network, Members, Parents, all_parents, _, Score).

trickle(Local, Cases, Network, Ids, Parents, Inherit, Scores, Total) :-
    compound_name_arity(Network, _, Count),
    compound_name_arity(Scores, scores, Count),
    reverse(Ids, TopDown),
    trickle_down(Factor),
    score_each(TopDown, rules(Local, Cases, Network, Parents, Inherit, Factor), Scores, 0, Total).

score_each([], _, _, Total, Total).
score_each([Id|Ids], Rules, Scores, Total0, Total) :-
    Rules = rules(Local, Base-Target, Network, Parents, Inherit, Factor),
    arg(Id, Network, mh(B, T, _)),
    (   arg(B, Base, expression(BaseTerm, _, _, _, _))
    ->  arg(T, Target, expression(TargetTerm, _, _, _, _)),
        call(Local, BaseTerm, TargetTerm, Own)
    ;   Own = 0
    ),
    arg(Id, Parents, Above),
    ( var(Above) -> Inherited = 0 ; call(Inherit, Above, Scores, Inherited) ),
    Score is Own + Factor * Inherited,
    arg(Id, Scores, Score),
    Total1 is Total0 + Score,
    score_each(Ids, Rules, Scores, Total1, Total).

all_parents(Parents, Scores, Sum) :-
    foldl(add_score(Scores), Parents, 0, Sum).

add_score(Scores, Id, Sum0, Sum) :-
    arg(Id, Scores, Score),
    Sum is Sum0 + Score.

%   Rival parents cannot share a mapping, so only the best of them is counted.
counted_parents(Network, Parents, Scores, Sum) :-
    maplist(scored(Network, Scores), Parents, Scored),
    sort(1, @>=, Scored, BestFirst),
    count_unrivalled(BestFirst, [], [], 0, Sum).

scored(Network, Scores, Id, Score-Hypothesis) :-
    arg(Id, Scores, Score),
    arg(Id, Network, Hypothesis).

count_unrivalled([], _, _, Sum, Sum).
count_unrivalled([Score-mh(B, T, _)|Parents], Bases, Targets, Sum0, Sum) :-
    (   ( memberchk(B, Bases) ; memberchk(T, Targets) )
    ->  count_unrivalled(Parents, Bases, Targets, Sum0, Sum)
    ;   Sum1 is Sum0 + Score,
        count_unrivalled(Parents, [B|Bases], [T|Targets], Sum1, Sum)
    ).

%!  self_score(:Local, +Description, -Score) is det.
%   What Description would score against itself; an argument counts at each occurrence.
self_score(Local, Description, Score) :-
    compound_name_arguments(Description, _, Items),
    compound_name_arity(Description, _, Count),
    compound_name_arity(Gains, gains, Count),
    foldl(add_self_score(Local, Gains), Items, 1-0, _-Score).

% A point given to an item is worth its gain in all, once it has trickled down.
add_self_score(Local, Gains, Item, Id-Sum0, Next-Sum) :-
    (   Item = expression(Term, Arguments, _, _, _)
    ->  call(Local, Term, Term, Own),
        all_parents(Arguments, Gains, Below),
        trickle_down(Factor),
        Gain is 1 + Factor * Below,
        Sum is Sum0 + Own * Gain
    ;   Gain = 1, Sum = Sum0
    ),
    arg(Id, Gains, Gain),
    Next is Id + 1.
