package signalbox.peers;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import javax.sql.DataSource;

/** A connection pool on PostgreSQL or in-memory H2, and the upkeep between runs. */
final class Database {
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  private final HikariDataSource pool = new HikariDataSource();
  private final boolean inMemory;

  Database(String url, String password) {
    inMemory = url.startsWith("jdbc:h2:");
    pool.setJdbcUrl(url);
    pool.setPassword(password);
    // A thread that fetches a block of ids takes a second connection.
    pool.setMaximumPoolSize(Collections.max(threadCounts()) + 2);
  }

  DataSource pool() {
    return pool;
  }

  /** The counts worth trying, least first. Threads that wait for a disk gain from being many. */
  List<Integer> threadCounts() {
    return inMemory
        ? List.of(1, CORES, 2 * CORES)
        : List.of(CORES, 2 * CORES, 4 * CORES, 8 * CORES);
  }

  /** Gives the planner fresh statistics, and on PostgreSQL clears away dead rows. */
  void refresh() throws SQLException {
    execute(inMemory ? "ANALYZE" : "VACUUM ANALYZE " + String.join(", ", runtimeTables()));
  }

  /** Removes every instance and subscription, and keeps the deployments. */
  void clear() throws SQLException {
    if (!inMemory) {
      execute("TRUNCATE " + String.join(", ", runtimeTables()));
      return;
    }
    execute("SET REFERENTIAL_INTEGRITY FALSE");
    for (String table : runtimeTables()) {
      execute("TRUNCATE TABLE " + table);
    }
    execute("SET REFERENTIAL_INTEGRITY TRUE");
  }

  private List<String> runtimeTables() throws SQLException {
    var names = new ArrayList<String>();
    try (var connection = pool.getConnection();
        var tables = connection.getMetaData().getTables(null, null, "%", new String[] {"TABLE"})) {
      while (tables.next()) {
        names.add(tables.getString("TABLE_NAME").toUpperCase(Locale.ROOT));
      }
    }
    return names.stream().filter(name -> name.contains("_RU_")).toList();
  }

  private void execute(String sql) throws SQLException {
    try (var connection = pool.getConnection(); var statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
