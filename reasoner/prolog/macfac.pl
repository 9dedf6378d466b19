:- encoding(utf8).
:- module(macfac, [content_vector/2, dot/3, normalised_match/5, fac/5]).
:- set_prolog_flag(optimise, true).
:- use_module(sme/sme).

/** <module> Comparing whole cases (Forbus, Gentner and Law, "MAC/FAC", 1995)

A content vector is an ordered list of Predicate-Share, of unit length.
*/

:- meta_predicate normalised_match(3, +, +, -, -).

%!  content_vector(+Description, -Vector) is det.
content_vector(Description, Vector) :-
    findall(Predicate, arg(_, Description, expression(e(Predicate, _, _), _, _, _, specific)), Predicates),
    msort(Predicates, Sorted),
    clumped(Sorted, Counts),
    dot(Counts, Counts, Square),
    findall(Predicate-Share, ( member(Predicate-Count, Counts), Share is Count / sqrt(Square) ), Vector).

%!  dot(+Vector1, +Vector2, -Product) is det.
dot(Vector1, Vector2, Product) :-
    dot(Vector1, Vector2, 0, Product).

dot([P-X|Xs], [Q-Y|Ys], Sum0, Sum) :-
    !,
    (   P == Q
    ->  Sum1 is Sum0 + X * Y, dot(Xs, Ys, Sum1, Sum)
    ;   P @< Q
    ->  dot(Xs, [Q-Y|Ys], Sum0, Sum)
    ;   dot([P-X|Xs], Ys, Sum0, Sum)
    ).
dot(_, _, Sum, Sum).

%!  normalised_match(:Local, +Base, +Target, -Mapping, -Similarity) is det.
%   Similarity is the best mapping's score over the mean of the two self scores.
normalised_match(Local, Base, Target, Mapping, Similarity) :-
    best_mapping(Local, Base-Target, Mapping),
    Mapping = mapping(Score, _),
    self_score(Local, Base, BaseScore),
    self_score(Local, Target, TargetScore),
    ( Score > 0 -> Similarity is 2 * Score / (BaseScore + TargetScore) ; Similarity = 0 ).

%!  fac(+Vocabulary, +Probe:list, +Survivors:list, +Wanted, -Ranked:list) is det.
%   Survivors are Name-Facts. Ranked holds Similarity-Name for the best of them that match at all.
fac(Vocabulary, Probe, Survivors, Wanted, Ranked) :-
    describe(Vocabulary, Probe, Target),
    findall(Similarity-Name,
            ( member(Name-Facts, Survivors),
              describe(Vocabulary, Facts, Base),
              normalised_match(sme4_local_score, Base, Target, _, Similarity),
              Similarity > 0
            ),
            Scored),
    sort(1, @>=, Scored, BestFirst),
    findall(Each, limit(Wanted, member(Each, BestFirst)), Ranked).
