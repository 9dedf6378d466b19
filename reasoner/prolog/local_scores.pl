:- encoding(utf8).
:- module(local_scores, [learned_local_score/4, credit/3]).
:- set_prolog_flag(optimise, true).
:- use_module(constants).

/** <module> The local scores with which estimates call the matcher

An expression's grade is one of:

  - level(Code, Weight): a fine level of a quantity, from 0 to top_level/1
  - name(Code, Weight): a value that matches all or nothing
  - `plain`: a relation
  - `link`: a relation that only holds a part, and so licenses no analog for one
*/

%!  learned_local_score(+Unit, +BaseExpression, +TargetExpression, -Score) is det.
%   A graded expression scores its weight times the credit; a relation scores Unit.
%   Different functions score 0.4 of that, as in SME4.
learned_local_score(Unit, e(P, _, BaseGrade), e(Q, _, TargetGrade), Score) :-
    (   P \== Q
    ->  Score is 0.4 * Unit
    ;   credit(BaseGrade, TargetGrade, Credit)
    ->  arg(2, TargetGrade, Weight),
        Score is Weight * Credit
    ;   Score = Unit
    ).

%!  credit(+Grade1, +Grade2, -Credit) is semidet.
%   Sibling levels match by degree. Fails unless both are levels, or both names.
credit(level(One, _), level(Other, _), Credit) :-
    top_level(Top),
    degree(Power),
    Credit is 1 - (abs(One - Other) / float(Top)) ** Power.
credit(name(One, _), name(Other, _), Credit) :-
    ( One == Other -> Credit = 1 ; Credit = 0 ).
