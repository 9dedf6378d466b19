:- encoding(utf8).
:- module(interpreter, [proved//2, resolved//4, settled/1, complaint/2]).
:- use_module(numbers, [alike/2, called/1]).
:- use_module(rule_files, [allowed/1, goal_in/2]).

/** <module> The interpreter of users' rules and goals

It knows control and the goals that allowed/1 lists. Every other goal goes to the nonterminal Leaf,
and so does '$undefined'(Goal, Why) where arithmetic has no result.
What the grammar describes is the premises of a proof: those that Leaf gives, test(Goal) for one of
Prolog's own, absent(Goal) for a negation, and every(Condition, Action).

    ?- phrase(proved([Goal, [fact(Goal)|Rest], Rest]>>true, (wet(grass), 1 < 2)), Premises).
    Premises = [fact(wet(grass)), test(1<2)].
*/

:- meta_predicate proved(3, +, ?, ?), resolved(3, +, 2, -, ?, ?), settled(0).

%!  proved(:Leaf, +Body)// is nondet.
%   A cut in Body is local to it.
proved(Leaf, Body) -->
    { prolog_current_choice(Choice) },
    solve(Body, Leaf, Choice).

%!  resolved(:Leaf, +Goal, :Clauses, -Label)// is nondet.
%   Goal holds by a clause that call(Clauses, Goal, Label-Body) gives. A cut in it prunes the others.
resolved(Leaf, Goal, Clauses, Label, Premises, Rest) :-
    prolog_current_choice(Choice),
    call(Clauses, Goal, Label-Body),
    (   \+ \+ ( goal_in(Body, Each), Each == ! )
    ->  settled(solve(Body, Leaf, Choice, Premises, Rest))
    ;   solve(Body, Leaf, Choice, Premises, Rest)
    ).

solve((A, B), Leaf, Choice) --> !, solve(A, Leaf, Choice), solve(B, Leaf, Choice).
solve((If -> Then ; Else), Leaf, Choice) --> !,
    ( complete(Leaf, If) -> solve(Then, Leaf, Choice) ; [absent(If)], solve(Else, Leaf, Choice) ).
solve((A ; B), Leaf, Choice) --> !, ( solve(A, Leaf, Choice) ; solve(B, Leaf, Choice) ).
solve((If -> Then), Leaf, Choice) --> !, ( complete(Leaf, If) -> solve(Then, Leaf, Choice) ).
solve(\+ A, Leaf, _) --> !, { \+ complete(Leaf, A, _, []) }, [absent(A)].
solve(once(A), Leaf, _) --> !, complete(Leaf, A), !.
solve(forall(A, B), Leaf, _) --> !, { forall(complete(Leaf, A, _, []), complete(Leaf, B, _, [])) }, [every(A, B)].
solve(findall(Template, A, All), Leaf, _) --> !,
    { findall(Template-Premises, complete(Leaf, A, Premises, []), Pairs), pairs_keys_values(Pairs, Found, Each) },
    { alike(All, Found) },
    joined(Each).
solve(!, _, Choice) --> !, { prolog_cut_to(Choice) }.
solve(true, _, _) --> !.
solve(A = B, _, _) --> !, { alike(A, B) }.
solve(sub_atom(Atom, Before, Length, After, Part), _, _) -->
    { atom(Atom), atom(Part) },
    !,  % An id keeps its capitals, though the text in a rule has lost them.
    { maplist(downcase_atom, [Atom, Part], [Whole, Wanted]), called(sub_atom(Whole, Before, Length, After, Wanted)) },
    [test(sub_atom(Atom, Before, Length, After, Part))].
solve(atom_concat(Front, Back, _), _, _) -->
    { atomic(Front), atomic(Back), atom_length(Front, M), atom_length(Back, N), longest_text(Most), M + N > Most },
    { resource_error(text) }.  % Atoms lie outside the stacks, whose limit would not stop them.
solve(Goal, Leaf, _) -->
    { functor(Goal, Name, Arity), allowed(Name/Arity) },
    !,
    { catch(called(Goal), error(evaluation_error(Why), _), call(Leaf, '$undefined'(Goal, Why), _, [])) },
    [test(Goal)].
solve(Goal, Leaf, _) --> call(Leaf, Goal).

longest_text(10_000_000).

complete(Leaf, Goal, Premises, Rest) :-
    settled(proved(Leaf, Goal, Premises, Rest)).

joined(Lists, Joined, Rest) :-
    append(Lists, All),
    append(All, Rest, Joined).

%!  settled(:Goal) is nondet.
%   As Goal, where a conclusion is to be drawn from its having no further answers. Throws `unstratified` if it
%   waits for a table that is still being filled, since it would then seem to fail.
settled(Goal) :-
    reset(Goal, _, Continuation),
    ( Continuation == 0 -> true ; throw(unstratified) ).

%!  complaint(+Error, -Words:string) is semidet.
%   Words completes "this rule …" or "the goal …". Fails if Error is not one that running a goal raises.
complaint(error(type_error(evaluable, Name/0), _), Words) :-
    !,
    format(string(Words), "takes ~w for a number. To test names or ratings, list them with member/2.", [Name]).
complaint(error(resource_error(text), _), Words) :-
    !,
    longest_text(Most),
    format(string(Words), "needs too much memory, and was stopped: the limit for a text is ~D characters.", [Most]).
complaint(error(resource_error(Resource), _), "needs more memory than the limit, and was stopped.") :-
    memberchk(Resource, [memory, no_memory]),
    !.
complaint(error(resource_error(_), _), "does not end, and was stopped.") :- !.
complaint(error(Formal, _), Words) :-
    format(string(Words), "raised ~W.", [Formal, [max_depth(6)]]).
complaint(unstratified, "depends on itself through \\+, ->, a cut, once/1, forall/2 or findall/3, so it has no one meaning.").
