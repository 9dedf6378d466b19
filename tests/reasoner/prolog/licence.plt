:- use_module('../../../reasoner/prolog/licence').
:- begin_tests(licence).

houses(AreaTie, Codes, Library, search(likeness(Probe), 2, Candidates)) :-
    Attributes = [ attribute(area, 3.0, levels([range(2400, 2600, close, 0.6), range(2000, 3000, high, 0.2)]), AreaTie),
                   attribute(town, 1.0, names([range(0, 0, ames, 0.3), range(1, 1, boone, 0.7)]), learned(varies))
                 ],
    Probe = _{ quantity: price, attributes: Attributes, target: entity(new, Codes), whole: true, facts: [], cases: [],
               telling: [], vocabulary: vocabulary([], [], []), penalty: 0
             },
    findall(candidate(Name, false, like(Name, entity(Name, Own), OutOfLine)),
            ( member(Name-Own, Library), ( Name == freak -> OutOfLine = 2.5 ; OutOfLine = 0 ) ),
            Candidates).

licensed(AreaTie, Codes, Library, Analogs, Refusals) :-
    houses(AreaTie, Codes, Library, Search),
    license([Search], Analogs, Refusals).

test(relevance_and_degree_rank, Ids == [near, same_town]) :-
    licensed(learned(rises), [2500, 0], [far-[100, 1], same_town-[500, 0], near-[2450, 1]], Analogs, []),
    maplist(get_dict(id), Analogs, Ids).

test(ties_keep_their_order, Ids == [b, a]) :-
    licensed(learned(rises), [2500, 0], [b-[2400, 0], a-[2600, 0]], Analogs, []),
    maplist(get_dict(id), Analogs, Ids).

test(unknown_is_no_match, Refusals == [refused(a, nothing_in_common)]) :-
    licensed(learned(rises), [2500, -1], [a-[-1, -1]], [], Refusals).

test(a_stated_qprop_must_support_the_analog, Refusals == [refused(a, unsupported(price))]) :-
    licensed(stated(rises), [2500, 0], [a-[-1, 0], b-[2000, 1]], [_], Refusals).

test(reasons, Reasons == [alike(high, area, learned(rises), price), alike(ames, town, learned(varies), price)]) :-
    licensed(learned(rises), [2500, 0], [a-[2100, 0]], [Analog], []),
    get_dict(reasons, Analog, Reasons).

test(a_commonplace_likeness_is_no_reason, Reasons == [alike(high, area, learned(rises), price)]) :-
    licensed(learned(rises), [2500, 1], [a-[2500, 1]], [Analog], []),
    get_dict(reasons, Analog, Reasons).

test(a_cost_is_the_sum_of_its_parts, Parts == [[0, 1.0], 2.5, 3.5]) :-
    licensed(learned(rises), [2500, 0], [freak-[2500, 1]], [Analog], []),
    _{mismatches: [Area, Town], out_of_line: OutOfLine, cost: Cost} :< Analog,
    Exact is integer(Area),
    Parts = [[Exact, Town], OutOfLine, Cost].

test(a_case_that_is_out_of_line_gives_way, Ids == [near, freak]) :-
    licensed(learned(rises), [2500, 0], [freak-[2500, 0], near-[2450, 0]], Analogs, []),
    maplist(get_dict(id), Analogs, Ids).

test(one_request_licenses_attributes_and_links, Ids-Refusals == [a, trusted]-[refused(new, untried([])), refused(bad, misleading([]))]) :-
    houses(learned(rises), [2500, 0], [a-[2100, 0]], Search),
    findall(candidate(Id, false, link(Cost, [], 1, record(Source, Uses, Error))),
            member(Id-Cost-Source-Uses-Error,
                   [new-0-same-2-0.1, bad-0-another-9-0.95, weak-2-same-9-0.95, trusted-1-another-9-0.2]),
            Linked),
    license([Search, search(links(price), 1, Linked)], Analogs, Refusals),
    maplist(get_dict(id), Analogs, Ids).

test(an_analog_gives_the_best_that_it_shares_of_an_effect, Reasons == [[shared(Fact)], [shared_shape(outline)]]) :-
    Fact = e(cause, [e(hot, [pump], plain), e(leaks, [valve], plain)], plain),
    houses(learned(rises), [-1, 1], [a-[-1, 1], b-[-1, 1]], search(likeness(Flat), Wanted, Candidates)),
    Probe = Flat.put(telling, [[telling([Fact], whole, [a], [a]), telling([Fact], outline, [a, b], [a])]]),
    license([search(likeness(Probe), Wanted, Candidates)], Analogs, []),
    maplist(get_dict(reasons), Analogs, Reasons).

:- end_tests(licence).
