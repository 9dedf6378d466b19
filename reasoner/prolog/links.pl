:- encoding(utf8).
:- module(links, [lenders_by_link/4]).

/** <module> Which linked cases may lend their value

An offer is offer(Id, Promise, Path, Reached, Record). Path is [], [Step] or [Step, Hub, Step],
where a step is forward(Relation) or backward(Relation). Reached counts the cases at the
end of the path. Record is record(Uses, Error): for how many known cases the path was tried,
and its error on them as a share of the error of guessing.
*/

%!  lenders_by_link(+Offers:list, +Wanted, -Lenders:list, -Refusals:list) is det.
%   Lenders holds Id-Reason for the most promising offers that are licensed, and
%   Refusals holds Id-Why for those that are not.
lenders_by_link(Offers, Wanted, Lenders, Refusals) :-
    convlist(refusal, Offers, Refusals),
    findall(Promise-(Id-linked(Path, Reached, Record)),
            ( member(Offer, Offers), \+ refusal(Offer, _), Offer = offer(Id, Promise, Path, Reached, Record) ),
            Licensed),
    sort(1, @>=, Licensed, Ranked),
    findall(Lender, limit(Wanted, member(_-Lender, Ranked)), Lenders).

refusal(offer(Id, _, Path, _, record(Uses, Error)), Id-Why) :-
    (   Uses < 3
    ->  Why = untried(Path)
    ;   Error >= 1.25
    ->  Why = misleading(Path)
    ).
