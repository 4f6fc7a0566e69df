CREATE TABLE products (id, name, price, stock);
CREATE TABLE customers (id, name, city);