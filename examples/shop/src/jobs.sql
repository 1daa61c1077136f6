-- Queues a background job in the caller's transaction.
CREATE PROCEDURE enqueue(task text, payload jsonb) AS $$
    INSERT INTO jobs (task, payload) VALUES (task, payload);
$$ LANGUAGE sql;
