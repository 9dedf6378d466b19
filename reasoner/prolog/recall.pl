:- encoding(utf8).
:- module(recall, [recalled/5]).

/** <module> Which chunks take part in an ACT-R blend

A chunk is chunk(Id, Base, Spreading, Mismatch, Noise). One that is recalled is
recalled(Id, Activation, Reasons).
*/

%!  recalled(+Chunks:list, +Wanted, +Cutoff, +Pinned:list, -Recalled:list) is det.
%   The most active chunks, best first, but for those below Cutoff, which may be `none`.
%   A pinned chunk is as active as the best. Ties keep their order.
recalled(Chunks, Wanted, Cutoff, Pinned, Recalled) :-
    maplist(activation, Chunks, Keyed),
    sort(1, @>=, Keyed, Ranked),
    findall(recalled(Id, Highest, [pinned|Reasons]),
            ( Ranked = [_-recalled(_, Highest, _)|_], member(_-recalled(Id, _, Reasons), Ranked), memberchk(Id, Pinned) ),
            Insisted),
    length(Insisted, Taken),
    Room is max(0, Wanted - Taken),
    findall(Chunk, limit(Room, licensed(Ranked, Cutoff, Pinned, Chunk)), Others),
    append(Insisted, Others, Recalled).

activation(chunk(Id, Base, Spreading, Mismatch, Noise),
           Rank-recalled(Id, Activation, [active(Activation, Base, Spreading, Mismatch, Noise)])) :-
    Activation is Base + Spreading - Mismatch + Noise,
    Rank is round(Activation * 1.0e9).

licensed(Ranked, Cutoff, Pinned, Chunk) :-
    member(Rank-Chunk, Ranked),
    arg(1, Chunk, Id),
    \+ memberchk(Id, Pinned),
    ( Cutoff == none -> true ; Rank / 1.0e9 >= Cutoff ).
