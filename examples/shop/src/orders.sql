-- Takes an order, and has its receipt sent once the transaction commits.
CREATE PROCEDURE place_order(customer bigint, total numeric) AS $$
    INSERT INTO orders (customer, total) VALUES (customer, total);
    CALL enqueue('send_receipt', jsonb_build_object('customer', customer));
$$ LANGUAGE sql;
