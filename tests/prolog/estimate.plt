:- use_module('../../reasoner/prolog/estimate').
:- use_module('../../reasoner/prolog/wording').
:- begin_tests(estimate).

proof(AreaTie, Codes, Library, Proof) :-
    Attributes = [ attribute(area, 3.0, levels([0-'Low', 1000-'Medium', 2000-'High'], []), AreaTie),
                   attribute(town, 1.0, names('Ames'), learned(varies))
                 ],
    findall(case(Name, [entity(Name, Own)], []), member(Name-Own, Library), Cases),
    estimate(question(price, Attributes, 2, vocabulary([], [], []), 0, []),
             case(new, [entity(new, Codes)], []), Cases, Proof).

names(proof(Analogs, _), Names) :-
    findall(Name, member(analog(Name, _, _, _, _, _, _), Analogs), Names).

test(relevance_and_degree_rank, Names == [near, same_town]) :-
    proof(learned(rises), [2500, 0], [far-[100, 1], same_town-[500, 0], near-[2450, 1]], Proof),
    names(Proof, Names).

test(ties_keep_their_order, Names == [b, a]) :-
    proof(learned(rises), [2500, 0], [b-[2400, 0], a-[2600, 0]], Proof),
    names(Proof, Names).

test(unknown_is_no_match, Proof == proof([], [refused(a, nothing_in_common)])) :-
    proof(learned(rises), [2500, -1], [a-[-1, -1]], Proof).

test(a_stated_qprop_must_support_the_analog, Refusals == [refused(a, unsupported)]) :-
    proof(stated(rises), [2500, 0], [a-[-1, 0], b-[2000, 1]], proof([_], Refusals)).

test(reasons, Reasons == [alike(band('High'), area, learned(rises)), alike(value('Ames'), town, learned(varies))]) :-
    proof(learned(rises), [2500, 0], [a-[2100, 0]], proof([analog(_, _, _, _, _, Reasons, _)], [])).

test(wording, Codes == `both are High in area among houses, and price rises with area`) :-
    phrase(reason(alike(band('High'), area, learned(rises)), topic(price, houses)), Codes).

test(wording_of_structure, Codes == `both play the same part in (cause (hot a) b)`) :-
    phrase(reason(shared(e(cause, [e(hot, [a], plain), b], plain)), topic(price, houses)), Codes).

:- end_tests(estimate).
