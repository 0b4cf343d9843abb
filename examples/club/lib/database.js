import pg from 'pg';

export const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, allowExitOnIdle: true });

export const query = async (sql, values) => (await pool.query(sql, values)).rows;
