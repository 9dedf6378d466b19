:- encoding(utf8).
:- module(links, [link_verdict/3]).
:- use_module(constants).

/** <module> Which linked cases may be analogs

A candidate's evidence is link(Cost, Path, Reached, Record). Path is [], [Step] or [Step, hub(Hub), Step],
where a step is forward(Relation) or backward(Relation). Reached counts the cases at the
end of the path. Record is record(Source, Uses, Error): whether it starts from the `same` quantity or
`another`, for how many known cases the path was tried,
and its error on them as a share of the error of guessing.
*/

%!  link_verdict(+Quantity, +Candidate, -Verdict) is det.
%   A path must have been tried, and must not have done much worse than guessing.
link_verdict(Quantity, candidate(Id, Pinned, link(Cost, Path, Reached, record(Source, Uses, Error))), Verdict) :-
    (   fewest_uses(Fewest), Uses < Fewest
    ->  Verdict = refused(Id, untried(Path))
    ;   worst_error(Source, Worst), Error >= Worst
    ->  Verdict = refused(Id, misleading(Path))
    ;   Support is max(0, 1 - Error),
        Verdict = analog{id: Id, pinned: Pinned, cost: Cost, support: Support,
                         reasons: [linked(Path, Reached, Uses, Error, Quantity)]}
    ).

worst_error(same, Worst) :- worst_path_error(Worst).
worst_error(another, Worst) :- worst_clue_error(Worst).
