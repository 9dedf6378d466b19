:- use_module('../../../reasoner/prolog/sme/sme').
:- use_module('../../../reasoner/prolog/macfac').
:- begin_tests(sme).

cases(BaseFacts, TargetFacts, Base-Target) :-
    maplist(describe(vocabulary([mass, heat], [near], [])), [BaseFacts, TargetFacts], [Base, Target]).

entities(Cases, Mapping, Pairs) :-
    findall(B-T, correspondence(Cases, Mapping, entity(B), entity(T)), Pairs).

greater(F, A, B, e(greater, [e(F, [A], plain), e(F, [B], plain)], plain)).

test(scores_trickle_down, true(abs(Score - 0.0761) < 1.0e-12)) :-
    greater(mass, a, b, Base), greater(heat, x, y, Target),
    cases([Base], [Target], Cases),
    best_mapping(sme4_local_score, Cases, mapping(Score, _)).

test(functions_map_one_to_one, Pairs == [a-x, b-y]) :-
    greater(mass, a, b, Base), greater(heat, x, y, Target),
    cases([Base, e(mass, [c], plain)], [Target, e(mass, [z], plain)], Cases),
    best_mapping(sme4_local_score, Cases, Mapping),
    entities(Cases, Mapping, Pairs).

test(undecided_arguments_score_but_do_not_correspond, Pairs-Score == []-0.0085) :-
    cases([e(near, [a, b], plain)], [e(near, [x, y], plain)], Cases),
    best_mapping(sme4_local_score, Cases, Mapping),
    Mapping = mapping(Score, _),
    entities(Cases, Mapping, Pairs).

test(an_entity_never_matches_an_expression, Mappings == []) :-
    cases([e(r, [a], plain)], [e(r, [e(s, [x], plain)], plain)], Cases),
    sme(sme4_local_score, Cases, [], Mappings).

test(unmapped_entities_become_skolems, Fact == e(feeds, [x, skolem(b)], plain)) :-
    cases([e(big, [a], plain), e(feeds, [a, b], plain)], [e(big, [x], plain)], Cases),
    best_mapping(sme4_local_score, Cases, Mapping),
    candidate_inferences(sme4_local_score, Cases, Mapping, [inference(Fact, _, _)]).

test(content_vectors_count_nested_predicates, true(abs(Product - 2 / sqrt(5)) < 1.0e-12)) :-
    greater(mass, a, b, Fact),
    cases([Fact], [e(mass, [x], plain)], Base-Target),
    maplist(content_vector, [Base, Target], [One, Other]),
    dot(One, Other, Product).

:- end_tests(sme).
