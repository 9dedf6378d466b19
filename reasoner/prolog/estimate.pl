:- encoding(utf8).
:- module(estimate, [estimate/4]).
:- set_prolog_flag(optimise, true).
:- use_module(sme/sme).
:- use_module(licence).
:- use_module(local_scores).

/** <module> Choosing the analogs that lend their value to a target

A question is question(Quantity, Attributes, Wanted, Vocabulary, Penalty, Pinned).
Attributes lists attribute(Label, Relevance, Scale, Tie), where Tie is
learned(Direction) or stated(Direction), and Scale is one of:

  - levels(Bands, Stretches): lists of From-Text that name ranges of fine levels
  - coarse(Band) or names(Value): the target's own level or value

Penalty is the mismatch of a case that shares no structure; it is 0 for flat cases.
Pinned names the entities that the user insists on.

A case is case(Name, Entities, Facts). Each entity(Name, Codes) has a code for each
attribute, or -1 if it is unknown. A library case lists the entities that know the
quantity; the target lists the one whose quantity is wanted.

A proof is proof(Analogs, Refusals), with the best analog first:

  - analog(Case, Entity, Mismatch, Support, Similarity, Reasons, Picture)
  - refused(Case, Why)
*/

%!  estimate(+Question, +Target, +Cases:list, -Proof) is det.
%   Cases that tie keep the order in which they are given.
estimate(Question, case(_, [entity(Focus, Codes)], Facts), Cases, proof(Analogs, Refusals)) :-
    Question = question(_, Attributes, Wanted, Vocabulary, _, Pinned),
    attribute_facts(Attributes, Codes, 1, Focus, Own, []),
    append(Own, Facts, All),
    describe(Vocabulary, All, Description),
    compound_name_arguments(Table, attributes, Attributes),
    supporting(Table, Own, Supporting),
    foldl(add_weight, Own, 0, Possible),
    % One relation outweighs all attributes, so structure decides what maps to what.
    Unit is max(Possible, 1),
    structure_score(Unit, Vocabulary, Facts, SelfScore),
    Probe = probe(Focus, Description, Table, Supporting, Possible, Unit, SelfScore),
    maplist(verdict(Question, Probe), Cases, Verdicts),
    partition(is_refusal, Verdicts, Refusals, Licensed),
    keysort(Licensed, Ranked),
    pairs_values(Ranked, BestFirst),
    partition(is_pinned(Pinned), BestFirst, Insisted, Others),
    maplist(promoted(BestFirst), Insisted, Promoted),
    length(Promoted, Taken),
    Room is max(0, Wanted - Taken),
    findall(Analog, limit(Room, member(Analog, Others)), Rest),
    append(Promoted, Rest, Chosen),
    maplist(with_reasons(Table), Chosen, Analogs).

is_refusal(refused(_, _)).

is_pinned(Pinned, analog(_, Entity, _, _, _, _, _)) :-
    memberchk(Entity, Pinned).

%   A pinned analog counts as much as the best.
promoted([analog(_, _, Least, _, _, _, _)|_], analog(Case, Entity, _, Support, Similarity, Overlap, Picture),
         analog(Case, Entity, Least, Support, Similarity, pinned(Overlap), Picture)).

%   The carved facts. An attribute's number is its predicate.
attribute_facts([], [], _, _) --> [].
attribute_facts([attribute(_, Relevance, Scale, _)|Attributes], [Code|Codes], Number, Entity) -->
    (   { Code < 0 }
    ->  []
    ;   { Scale = levels(_, _) }
    ->  [e(Number, [Entity], level(Code, Relevance))]
    ;   [e(Number, [Entity], name(Code, Relevance))]
    ),
    { Next is Number + 1 },
    attribute_facts(Attributes, Codes, Next, Entity).

entity_facts([], _) --> [].
entity_facts([entity(Name, Codes)|Entities], Attributes) -->
    attribute_facts(Attributes, Codes, 1, Name),
    entity_facts(Entities, Attributes).

add_weight(e(_, _, Grade), Sum0, Sum) :-
    arg(2, Grade, Weight),
    Sum is Sum0 + Weight.

structure_score(Unit, Vocabulary, Facts, Score) :-
    describe(Vocabulary, Facts, Description),
    self_score(learned_local_score(Unit), Description, Score).

verdict(Question, Probe, case(Name, Entities, Facts), Verdict) :-
    Question = question(_, Attributes, _, Vocabulary, Penalty, Pinned),
    Probe = probe(Focus, Target, _, Supporting, Possible, Unit, TargetScore),
    entity_facts(Entities, Attributes, All, Facts),
    describe(Vocabulary, All, Base),
    best_mapping(learned_local_score(Unit), Base-Target, mapping(Score, Pairs)),
    overlap(Pairs, Base-Target, Focus, Partner, Agreements, Relations),
    foldl(add_agreement, Agreements, 0, Agreed),
    (   member(entity(Lender, _), Entities), memberchk(Lender, Pinned)
    ->  Support is Agreed / max(Possible, 1.0e-9), Licence = licensed(Support)
    ;   Lender = Partner, licence(Supporting, Entities, overlap(Partner, Agreements, Relations), Licence)
    ),
    (   Licence = licensed(Support)
    ->  structure_score(Unit, Vocabulary, Facts, BaseScore),
        similarity(Score, Agreed, BaseScore + TargetScore, Similarity),
        Mismatch is max(0, Possible - Agreed) + Penalty * (1 - Similarity),
        Rank is round(Mismatch * 1.0e9),
        ( Facts == [] -> Picture = picture([], []) ; picture(Base-Target, mapping(Score, Pairs), Picture) ),
        Verdict = Rank-analog(Name, Lender, Mismatch, Support, Similarity, Agreements-Relations, Picture)
    ;   Verdict = refused(Name, Licence)
    ).

%   The normalised score of the structure alone, without what the attributes added.
similarity(Score, Agreed, SelfScores, Similarity) :-
    trickle_down(Factor),
    (   SelfScores > 0
    ->  Similarity is max(0, min(1, 2 * (Score - (1 + Factor) * Agreed) / SelfScores))
    ;   Similarity = 1
    ).

%   What a mapping says of the focus: its partner, agreement(Score, Number, BaseCode, TargetCode)
%   for each attribute known of both, and the target's matched relations.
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
    ;   Ours = e(_, _, plain), once(sub_term(Focus, Ours))
    ->  Agreements = MoreAgreements, Relations = [Ours|MoreRelations]
    ;   ( TargetItem == entity(Focus) -> Partner = Theirs ; true ),
        Agreements = MoreAgreements, Relations = MoreRelations
    ),
    overlap(Pairs, Cases, Focus, Partner, MoreAgreements, MoreRelations).

%   The entities that correspond, and the target's matched relations between two of them.
picture(Cases, Mapping, picture(Entities, Relations)) :-
    findall([B, T], correspondence(Cases, Mapping, entity(B), entity(T)), Entities),
    findall([Predicate, One, Other],
            ( correspondence(Cases, Mapping, _, expression(e(Predicate, [One, Other], _), _, _, _, _)),
              atomic(One), atomic(Other)
            ),
            Relations).

add_agreement(agreement(Score, _, _, _), Sum0, Sum) :-
    Sum is Sum0 + Score.

with_reasons(Table, analog(Case, Entity, Mismatch, Support, Similarity, Overlap, Picture),
             analog(Case, Entity, Mismatch, Support, Similarity, Reasons, Picture)) :-
    reasons(Table, Overlap, Reasons).
