:- encoding(utf8).
:- module(seql, [generalise/3]).
:- use_module(sme/sme).
:- use_module(macfac).

/** <module> Sequential generalisation, with probabilities (SEQL, as SAGE extends it)

Settings is settings(Vocabulary, Threshold, Cutoff, Weights), where Weights is an
assoc of the predicates whose local score is not the usual one to their share of it.

A generalisation is generalisation(Members, Counts). Counts holds Fact-Count, over
generalised entities, which are integers. Each member(Name, Entities) records, as
Generalised-Own pairs, what those stood for in one case. One with a single member
is an unassimilated exemplar.
*/

%!  generalise(+Settings, +Cases:list, -Generalisations:list) is det.
%   Cases are Name-Facts, taken in order; the result depends on that order.
generalise(Settings, Cases, Generalisations) :-
    foldl(take_in(Settings), Cases, [], Pool),
    findall(Generalisation, member(stored(Generalisation, _, _), Pool), Newest),
    reverse(Newest, Generalisations).

take_in(Settings, Name-Facts, Pool0, [Stored|Pool]) :-
    Settings = settings(Vocabulary, Threshold, Cutoff, Weights),
    describe(Vocabulary, Facts, Case),
    content_vector(Case, Vector),
    reminders(Vector, Pool0, Reminders),
    maplist(compared(Weights, Case), Reminders, Compared),
    (   sort(1, @>=, Compared, [Similarity-(Best-Mapping)|_]),
        Similarity >= Threshold
    ->  Best = stored(Old, Description, _),
        exclude(==(Best), Pool0, Pool)
    ;   Old = generalisation([], []), Description = items(), Mapping = mapping(0, []), Pool = Pool0
    ),
    assimilate(Cutoff, Old, Description-Case, Mapping, Name-Facts, New),
    stored(Vocabulary, New, Stored).

%   MAC: at most three, within a tenth of the best.
reminders(Vector, Pool, Reminders) :-
    map_list_to_pairs(product(Vector), Pool, Products),
    sort(1, @>=, Products, BestFirst),
    (   BestFirst = [Best-_|_], Best > 0
    ->  within(BestFirst, 0.9 * Best, 3, Reminders)
    ;   Reminders = []
    ).

product(Vector, stored(_, _, Other), Product) :-
    dot(Vector, Other, Product).

within([Product-Stored|Products], Least, Room, [Stored|Reminders]) :-
    Room > 0, Product >= Least,
    !,
    Left is Room - 1,
    within(Products, Least, Left, Reminders).
within(_, _, _, []).

compared(Weights, Case, Stored, Similarity-(Stored-Mapping)) :-
    Stored = stored(_, Description, _),
    normalised_match(weighted_local_score(Weights), Description, Case, Mapping, Similarity).

weighted_local_score(Weights, Base, Target, Score) :-
    sme4_local_score(Base, Target, Usual),
    Base = e(Predicate, _, _),
    ( get_assoc(Predicate, Weights, Share) -> Score is Share * Usual ; Score = Usual ).

%   Facts are kept with their counts, but only the probable ones are matched. Otherwise
%   a generalisation that holds both of two rival facts would attract either.
stored(Vocabulary, Generalisation, stored(Generalisation, Description, Vector)) :-
    Generalisation = generalisation(Members, Counts),
    length(Members, Size),
    findall(Fact, ( member(Fact-Count, Counts), 2 * Count >= Size ), Probable),
    describe(Vocabulary, Probable, Description),
    content_vector(Description, Vector).

assimilate(Cutoff, generalisation(Members, Counts0), Cases, Mapping, Name-Facts,
           generalisation([member(Name, Entities)|Members], Counts)) :-
    findall(Own-General, correspondence(Cases, Mapping, entity(General), entity(Own)), Matched),
    findall(Own-General, correspondence(Cases, Mapping, expression(General, _, _, _, _), expression(Own, _, _, _, _)), Shared),
    Cases = _-Case,
    findall(Own, ( arg(_, Case, entity(Own)), \+ memberchk(Own-_, Matched) ), Unmatched),
    aggregate_all(max(General), ( General = 0 ; member(member(_, Used), Members), member(General-_, Used) ), Last),
    foldl(new_entity, Unmatched, Fresh, Last, _),
    append(Matched, Fresh, Renaming),
    transpose_pairs(Renaming, Entities),
    append(Shared, Renaming, Known),
    list_to_assoc(Known, Partners),
    maplist(generalised(Partners), Facts, Rewritten),
    sort(Rewritten, Distinct),
    findall(Fact-1, member(Fact, Distinct), Added),
    append(Counts0, Added, All),
    keysort(All, Sorted),
    group_pairs_by_key(Sorted, Groups),
    length([_|Members], Size),
    findall(Fact-Count, ( member(Fact-Ones, Groups), sum_list(Ones, Count), Count >= Cutoff * Size ), Counts).

new_entity(Own, Own-General, Last, General) :-
    General is Last + 1.

generalised(Partners, Term, General) :-
    (   get_assoc(Term, Partners, General)
    ->  true
    ;   Term = e(Predicate, Arguments, Grade),
        maplist(generalised(Partners), Arguments, Generals),
        General = e(Predicate, Generals, Grade)
    ).
