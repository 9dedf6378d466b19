:- encoding(utf8).
:- module(likeness, [likeness_verdicts/3]).
:- set_prolog_flag(optimise, true).
:- use_module(library(record)).
:- use_module(sme/sme).
:- use_module(constants).
:- use_module(local_scores).
:- use_module(reasons).
:- use_module(support).

/** <module> Judging candidates by how they map onto the target (FAC)

A probe is a dict of:

  - quantity: what is estimated
  - attributes: a list of attribute(Label, Relevance, Scale, Tie). Tie is learned(Direction) or
    stated(Direction), and reasons.pl describes Scale.
  - target: entity(Name, Codes), with a code for each attribute, or -1 where it is unknown
  - whole: `true` if the target is a whole case, and `false` if it is a part of one
  - facts: the relations of the target's case
  - cases: Name-Facts for each candidate's case that has relations
  - telling: the effects of structure on the quantity, which reasons.pl describes
  - vocabulary: the predicates that the matcher treats specially
  - penalty: the cost of sharing no structure; 0 for flat cases

A candidate's evidence is like(Case, Entity, OutOfLine), and those of one case stand together. Of
these, the one that the target maps to is judged. Its cost is the sum of `mismatches`, what each
attribute lacks of a full match; `structure`, what the relations lack; and `out_of_line`.
*/

:- record target(focus, description, attributes, own, supporting, unit, self_score).

%!  likeness_verdicts(+Probe:dict, +Candidates:list, -Verdicts:list) is det.
%   There is one verdict for each case.
likeness_verdicts(Probe, Candidates, Verdicts) :-
    described_target(Probe, Target),
    map_list_to_pairs(case_of, Candidates, Keyed),
    group_pairs_by_key(Keyed, Cases),
    maplist(verdict(Probe, Target), Cases, Verdicts).

case_of(candidate(_, _, like(Case, _, _)), Case).

described_target(Probe, Target) :-
    _{target: entity(Focus, Codes), attributes: Attributes, facts: Facts, vocabulary: Vocabulary} :< Probe,
    attribute_facts(Attributes, Codes, 1, Focus, Own, []),
    append(Own, Facts, All),
    describe(Vocabulary, All, Description),
    compound_name_arguments(Table, attributes, Attributes),
    supporting(Table, Own, Supporting),
    foldl(add_weight, Own, 0, Possible),
    % One relation outweighs all attributes, so structure decides what maps to what.
    Unit is max(Possible, 1),
    structure_score(Unit, Vocabulary, Facts, SelfScore),
    make_target([ focus(Focus), description(Description), attributes(Table), own(Own),
                  supporting(Supporting), unit(Unit), self_score(SelfScore)
                ], Target).

%   The carved facts. An attribute's number is its predicate.
attribute_facts([], [], _, _) --> [].
attribute_facts([attribute(_, Relevance, Scale, _)|Attributes], [Code|Codes], Number, Entity) -->
    (   { Code < 0 }
    ->  []
    ;   { functor(Scale, levels, _) }
    ->  [e(Number, [Entity], level(Code, Relevance))]
    ;   [e(Number, [Entity], name(Code, Relevance))]
    ),
    { Next is Number + 1 },
    attribute_facts(Attributes, Codes, Next, Entity).

candidate_facts([], _) --> [].
candidate_facts([candidate(_, _, like(_, entity(Name, Codes), _))|Candidates], Attributes) -->
    attribute_facts(Attributes, Codes, 1, Name),
    candidate_facts(Candidates, Attributes).

add_weight(e(_, _, Grade), Sum0, Sum) :-
    arg(2, Grade, Weight),
    Sum is Sum0 + Weight.

structure_score(Unit, Vocabulary, Facts, Score) :-
    describe(Vocabulary, Facts, Description),
    self_score(learned_local_score(Unit), Description, Score).

verdict(Probe, Target, Case-Candidates, Verdict) :-
    _{attributes: Attributes, cases: Cases, vocabulary: Vocabulary, quantity: Quantity} :< Probe,
    ( memberchk(Case-Facts, Cases) -> true ; Facts = [] ),
    candidate_facts(Candidates, Attributes, All, Facts),
    describe(Vocabulary, All, Base),
    target_description(Target, Description),
    target_unit(Target, Unit),
    target_focus(Target, Focus),
    target_supporting(Target, Supporting),
    best_mapping(learned_local_score(Unit), Base-Description, Mapping),
    Mapping = mapping(_, Pairs),
    overlap(Pairs, Base-Description, Focus, Partner, Agreements, Matched),
    bearing(Probe.whole, Focus, Candidates, Matched, Partner, Relations),
    Overlap = overlap(Partner, Agreements, Relations),
    licence(Quantity, Supporting, Candidates, Overlap, Licence),
    (   Licence = licensed(Id, Pinned, Support)
    ->  memberchk(candidate(Id, _, like(_, entity(Analog, _), OutOfLine)), Candidates),
        costs(Probe, Target, Facts, Mapping, Agreements, OutOfLine, Costs),
        ( Facts == [] -> Picture = _{} ; picture(Base-Description, Mapping, Picture) ),
        target_attributes(Target, Table),
        shared_structure(Probe.telling, Analog, Shared),
        reasons(Quantity, Table, Agreements, Alike),
        append(Shared, Alike, Reasons),
        Found = analog{id: Id, pinned: Pinned, support: Support, reasons: Reasons},
        Verdict = Found.put(Costs).put(Picture)
    ;   Verdict = Licence
    ).

costs(Probe, Target, Facts, mapping(Score, _), Agreements, OutOfLine,
      _{cost: Cost, mismatches: Mismatches, structure: Structure, out_of_line: OutOfLine, similarity: Similarity}) :-
    target_unit(Target, Unit),
    target_self_score(Target, TargetScore),
    structure_score(Unit, Probe.vocabulary, Facts, BaseScore),
    foldl(add_agreement, Agreements, 0, Agreed),
    similarity(Score, Agreed, BaseScore + TargetScore, Similarity),
    Structure is Probe.penalty * (1 - Similarity),
    target_own(Target, Own),
    sort(2, @<, Agreements, ByNumber),
    mismatches(Own, ByNumber, Mismatches),
    sum_list([Structure, OutOfLine|Mismatches], Cost).

%   One for each attribute that is known of the target. Both lists are in order of number.
mismatches([], _, []).
mismatches([e(Number, _, Grade)|Own], Agreements, [Mismatch|Mismatches]) :-
    arg(2, Grade, Relevance),
    (   Agreements = [agreement(Score, Number, _, _)|Rest]
    ->  Mismatch is max(0, Relevance - Score)
    ;   Mismatch = Relevance, Rest = Agreements
    ),
    mismatches(Own, Rest, Mismatches).

add_agreement(agreement(Score, _, _, _), Sum0, Sum) :-
    Sum is Sum0 + Score.

%   The normalised score of the structure alone, without what the attributes added.
similarity(Score, Agreed, SelfScores, Similarity) :-
    trickle_down(Factor),
    (   SelfScores > 0
    ->  Similarity is max(0, min(1, 2 * (Score - (1 + Factor) * Agreed) / SelfScores))
    ;   Similarity = 1
    ).

%   What a mapping says of the focus: its partner, agreement(Score, Number, BaseCode, TargetCode)
%   for each attribute known of both, and the target's other matched facts.
overlap([], _, _, _, [], []).
overlap([B-T|Pairs], Cases, Focus, Partner, Agreements, Relations) :-
    Cases = Base-Target,
    arg(B, Base, BaseItem), arg(1, BaseItem, Theirs),
    arg(T, Target, TargetItem), arg(1, TargetItem, Ours),
    (   Ours = e(Number, _, OurGrade), integer(Number)
    ->  Theirs = e(_, _, TheirGrade),
        learned_local_score(0, Theirs, Ours, Score),
        arg(1, TheirGrade, TheirCode), arg(1, OurGrade, OurCode),
        Agreements = [agreement(Score, Number, TheirCode, OurCode)|MoreAgreements], Relations = MoreRelations
    ;   Ours = e(_, _, _)
    ->  Agreements = MoreAgreements, Relations = [Ours|MoreRelations]
    ;   ( TargetItem == entity(Focus) -> Partner = Theirs ; true ),
        Agreements = MoreAgreements, Relations = MoreRelations
    ),
    overlap(Pairs, Cases, Focus, Partner, MoreAgreements, MoreRelations).

%   All that two cases share bears on the wholes, which correspond even if no fact names them.
%   On a part bear only the relations that it takes part in.
bearing(true, _, [candidate(_, _, like(_, entity(Whole, _), _))|_], Matched, Partner, Matched) :-
    !,
    ( var(Partner), Matched \== [] -> Partner = Whole ; true ).
bearing(_, Focus, _, Matched, _, Relations) :-
    include(takes_part(Focus), Matched, Relations).

takes_part(Focus, Relation) :-
    Relation = e(_, _, plain),
    once(sub_term(Focus, Relation)).

%   The entities that correspond, and the target's matched relations between two of them.
picture(Cases, Mapping, _{mapping: Entities, relations: Relations}) :-
    findall([B, T], correspondence(Cases, Mapping, entity(B), entity(T)), Entities),
    findall([Predicate, One, Other],
            ( correspondence(Cases, Mapping, _, expression(e(Predicate, [One, Other], _), _, _, _, _)),
              atomic(One), atomic(Other)
            ),
            Relations).
