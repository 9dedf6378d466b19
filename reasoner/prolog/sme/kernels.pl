:- encoding(utf8).
:- module(kernels, [kernel/3, merged/4, with_guesses/4]).
:- set_prolog_flag(optimise, true).
:- use_module(consistency, [compatible/2, joined/3]).
:- use_module(hypotheses, [children/2]).

/** <module> Kernels, and the partial mappings that are merged from them

A partial mapping is partial(Score, Tops, Commitment, Open, Closed). Tops names its
kernels. Open holds Id-ChoiceSets for each commutative pair whose arguments could
still go several ways, and Closed the ids of those that are decided.
Evidence is evidence(Verdicts, Scores), with one argument a hypothesis in each.
*/

%!  kernel(+Evidence, +Top, -Partial) is det.
%   Partial is hypothesis Top with all that it needs.
kernel(Evidence, Top, Kernel) :-
    Evidence = evidence(Verdicts, Scores),
    arg(Top, Verdicts, good(Commitment, _)),
    Commitment = commitment(Members, _, _),
    convlist(open_entry(Verdicts, Commitment), Members, Open),
    added_score(Members, 0, Scores, 0, Score),
    settled(Open, Evidence, partial(Score, [Top], Commitment, [], []), Kernel).

open_entry(Verdicts, Commitment, Id, Id-Choices) :-
    arg(Id, Verdicts, good(_, All)),
    All \== none,
    maplist(include(fits(Verdicts, Commitment)), All, Choices).

fits(Verdicts, Commitment, Id) :-
    arg(Id, Verdicts, good(Own, _)),
    compatible(Commitment, Own).

added_score([], _, _, Score, Score).
added_score([Id|Ids], Present, Scores, Score0, Score) :-
    (   getbit(Present, Id) =:= 1
    ->  Score1 = Score0
    ;   arg(Id, Scores, Own), Score1 is Score0 + Own
    ),
    added_score(Ids, Present, Scores, Score1, Score).

%!  merged(+Evidence, +Solution, +Candidate, -Merged) is semidet.
%   Fails if the two cannot share a mapping.
merged(Evidence, partial(Score1, Tops1, Commitment1, Open1, Closed1),
       partial(_, Tops2, Commitment2, Open2, Closed2), Merged) :-
    compatible(Commitment1, Commitment2),
    struck(Open2, Commitment1, Left2),
    struck(Open1, Commitment2, Left1),
    \+ sme4_refuses_half_decided(Open1, Closed2),
    \+ sme4_refuses_half_decided(Open2, Closed1),
    ord_union(Tops1, Tops2, Tops),
    ord_union(Closed1, Closed2, Closed),
    committed(Evidence, Commitment2, Score1-Commitment1, Score-Commitment),
    append(Left1, Left2, Entries),
    sort(Entries, Open),
    settled(Open, Evidence, partial(Score, Tops, Commitment, [], Closed), Merged).

%   SME4 quirk: it turns away a sound kernel if one side has decided a commutative
%   pair that the other has left open.
sme4_refuses_half_decided(Open, Closed) :-
    member(Id-_, Open),
    memberchk(Id, Closed).

committed(evidence(_, Scores), New, Score0-Commitment0, Score-Commitment) :-
    New = commitment(Members, _, _),
    Commitment0 = commitment(_, Present, _),
    added_score(Members, Present, Scores, Score0, Score),
    joined(New, Commitment0, Commitment).

%   Strike what the other side rules out. Fails if that leaves an argument no partner.
struck([], _, []).
struck([Id-Choices0|Open0], Commitment, [Id-Choices|Open]) :-
    Commitment = commitment(_, _, Nogoods),
    struck_choices(Choices0, Nogoods, Choices),
    struck(Open0, Commitment, Open).

struck_choices([], _, []).
struck_choices([Set0|Sets0], Nogoods, [[First|Rest]|Sets]) :-
    allowed(Set0, Nogoods, Set),
    Set = [First|Rest],
    struck_choices(Sets0, Nogoods, Sets).

allowed([], _, []).
allowed([Id|Ids], Nogoods, Allowed) :-
    ( getbit(Nogoods, Id) =:= 1 -> Allowed = Rest ; Allowed = [Id|Rest] ),
    allowed(Ids, Nogoods, Rest).

settled([], _, Partial, Partial).
settled([Id-Choices|Entries], Evidence, partial(Score0, Tops, Commitment0, Open, Closed0), Partial) :-
    (   sme4_closes_in_one_pass(Evidence, Choices, Score0-Commitment0, Score-Commitment)
    ->  ord_add_element(Closed0, Id, Closed),
        Next = partial(Score, Tops, Commitment, Open, Closed)
    ;   Next = partial(Score0, Tops, Commitment0, [Id-Choices|Open], Closed0)
    ),
    settled(Entries, Evidence, Next, Partial).

%   SME4 quirk: commutative pairs that join a mapping here get no entry of their own,
%   and what they rule out is not struck until the next merge.
sme4_closes_in_one_pass(Evidence, Choices, State0, State) :-
    maplist(only_choice, Choices, Children),
    sort(Children, Distinct),
    foldl(admit(Evidence), Distinct, State0, State).

only_choice([Id], Id).

admit(Evidence, Id, Score0-Commitment0, State) :-
    Evidence = evidence(Verdicts, _),
    arg(Id, Verdicts, good(Own, _)),
    compatible(Commitment0, Own),
    committed(Evidence, Own, Score0-Commitment0, State).

%!  with_guesses(+Network, +Verdicts, +Commitment, -Members:ordset) is det.
%   Members are the hypotheses that count in the final score.
with_guesses(Network, Verdicts, Commitment, Members) :-
    findall(Guess, sme4_scores_undecided_argument(Network, Verdicts, Commitment, Guess), Guesses),
    foldl(guess(Verdicts), Guesses, Commitment, commitment(Members, _, _)).

%   SME4 quirk: it guesses at the arguments of commutative pairs that are still
%   open. The guesses count in the score, but are not correspondences.
sme4_scores_undecided_argument(Network, Verdicts, commitment(Members, Bits, _), Guess) :-
    member(Id, Members),
    arg(Id, Network, mh(_, _, commutative(_, _))),
    below_commutative(Network, Verdicts, Id, Guess),
    getbit(Bits, Guess) =:= 0.

below_commutative(Network, Verdicts, Id, Guess) :-
    arg(Id, Network, mh(_, _, Links)),
    children(Links, Children),
    member(Child, Children),
    arg(Child, Verdicts, good(commitment(Members, _, _), Choices)),
    (   Choices == none
    ->  member(Guess, Members)
    ;   below_commutative(Network, Verdicts, Child, Guess)
    ).

guess(Verdicts, Id, Commitment0, Commitment) :-
    arg(Id, Verdicts, good(Own, _)),
    ( compatible(Commitment0, Own) -> joined(Own, Commitment0, Commitment) ; Commitment = Commitment0 ).
