:- encoding(utf8).
:- module(inferences, [candidate_inferences/4, projection/5]).
:- use_module(description).
:- use_module('../constants', [trickle_down/1]).

/** <module> Candidate inferences: what the base suggests about the target

An inference is inference(Fact, Support, Extrapolation). The fact is scored by
trickle-down from its root. Support is the score of the items that the mapping
holds; Extrapolation is the share of the score that lies outside it.
An entity that the target lacks becomes skolem(Name).
*/

:- meta_predicate candidate_inferences(3, +, +, -).

%!  candidate_inferences(:Local, +Cases, +Mapping, -Inferences:list) is det.
%   Inferences come best supported first.
candidate_inferences(Local, Cases, mapping(_, Pairs), Inferences) :-
    Cases = Base-_,
    list_to_assoc(Pairs, Partners),
    root_ids(Base, Roots),
    convlist(inference(Local, Cases, Partners), Roots, Found),
    sort(1, @<, Found, Distinct),
    sort(2, @>=, Distinct, Inferences).

inference(Local, Base-Target, Partners, Root, inference(Fact, Support, Extrapolation)) :-
    \+ get_assoc(Root, Partners, _),
    item(Root, Base, expression(_, _, _, _, specific)),
    ids_within(Base, Root, Items),
    once(( member(Item, Items), get_assoc(Item, Partners, _) )),
    projection(Base, Target, Partners, Root, Fact),
    split_score(Local, Base, Partners, 0, Root, 0-0, Support-Outside),
    Extrapolation is Outside / (Support + Outside).

%!  projection(+Base, +Target, +Partners:assoc, +Id, -Term) is det.
%   Term is base item Id in the target's words.
projection(Base, Target, Partners, Id, Term) :-
    (   get_assoc(Id, Partners, Partner)
    ->  item_term(Target, Partner, Term)
    ;   item(Id, Base, entity(Name))
    ->  Term = skolem(Name)
    ;   item(Id, Base, expression(e(Own, _, Grade), Ids, Tier, _, _)),
        (   Tier = function(Function), get_assoc(Function, Partners, Partner)
        ->  item_term(Target, Partner, Predicate)
        ;   Predicate = Own
        ),
        maplist(projection(Base, Target, Partners), Ids, Arguments),
        Term = e(Predicate, Arguments, Grade)
    ).

split_score(Local, Base, Partners, Above, Id, Inside0-Outside0, Split) :-
    (   item(Id, Base, expression(Term, Arguments, _, _, _))
    ->  call(Local, Term, Term, Own)
    ;   Own = 0, Arguments = []
    ),
    trickle_down(Factor),
    Score is Own + Factor * Above,
    (   get_assoc(Id, Partners, _)
    ->  Inside is Inside0 + Score, Outside = Outside0
    ;   Inside = Inside0, Outside is Outside0 + Score
    ),
    foldl(split_score(Local, Base, Partners, Score), Arguments, Inside-Outside, Split).
