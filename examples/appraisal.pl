% An appraiser's rules for example:houses.

exclude('same neighborhood', Target, Analog) :-
    value(Target, neighborhood, Here),
    \+ value(Analog, neighborhood, Here).

exclude('normal sales only', _, Analog) :-
    \+ value(Analog, sale_condition, normal).

adjust('a garage space adds 8,000', price, garage_cars, Cars, Worth) :-
    Worth is 8000 * Cars.

at_least('worth its land', price, Target, Floor) :-
    value(Target, lot_area, Area),
    Floor is 2 * Area.
