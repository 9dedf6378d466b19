:- encoding(utf8).
:- module(recall, [recalled/3]).
:- use_module(constants).

/** <module> Which chunks take part in an ACT-R blend

A candidate's evidence is chunk(Base, Spreading, Mismatch, Noise). Its cost is minus its activation.
*/

%!  recalled(+Cutoff, +Candidate, -Analog:dict) is semidet.
%   Fails for a chunk that is not pinned and is less active than Cutoff, which may be `none`.
recalled(Cutoff, candidate(Id, Pinned, chunk(Base, Spreading, Mismatch, Noise)),
         analog{id: Id, pinned: Pinned, cost: Cost, reasons: [active(Activation, Base, Spreading, Mismatch, Noise)]}) :-
    Activation is Base + Spreading - Mismatch + Noise,
    Cost is -Activation,
    once(( Pinned == true ; reaches(Activation, Cutoff) )).

reaches(_, none) :- !.
reaches(Activation, Cutoff) :-
    rank_decimals(Decimals),
    round(Activation * 10 ** Decimals) / 10.0 ** Decimals >= Cutoff.
