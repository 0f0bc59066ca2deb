import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A Misfire driver for the official Java SDK, which has no OAuth. See docs/drivers.md. */
final class Driver {
  private static final JsonMapper JSON = new JsonMapper();
  private static final AtomicInteger LAST_ID = new AtomicInteger();
  private static final Map<Integer, CompletableFuture<JsonNode>> REPLIES =
      new ConcurrentHashMap<>();
  private static volatile McpSyncClient client;

  private static McpClientTransport transport(JsonNode target) {
    if (target.has("command")) {
      var server = ServerParameters.builder(target.get("command").asString()).build();
      return new StdioClientTransport(server, McpJsonDefaults.getMapper());
    }
    var url = URI.create(target.get("url").asString());
    var origin = url.resolve("/").toString();
    return HttpClientStreamableHttpTransport.builder(origin).endpoint(url.toString()).build();
  }

  private static McpSyncClient open(JsonNode target) {
    var timeout = Duration.ofMillis(target.get("timeoutMs").asLong());
    return McpClient.sync(transport(target))
        .requestTimeout(timeout)
        .initializationTimeout(timeout)
        .capabilities(McpSchema.ClientCapabilities.builder().elicitation(true, true).build())
        .elicitation(Driver::fillForm)
        .urlElicitation(Driver::fillForm)
        .build();
  }

  private static Object carryOut(JsonNode order) {
    switch (order.get("do").asString()) {
      case "open" -> client = open(order);
      case "connect" -> client.initialize();
      case "close" -> client.closeGracefully();
      // A JVM starts slowly, so one serves many cases. Misfire checks any finding in a new one.
      case "reset", "ping" -> {
        return true;
      }
      default -> {
        return request(order);
      }
    }
    return null;
  }

  private static Object request(JsonNode order) {
    return switch (order.get("do").asString()) {
      case "list" -> client.listTools().tools();
      case "listResources" -> client.listResources().resources();
      case "listPrompts" -> client.listPrompts().prompts();
      case "instructions" -> client.getServerInstructions();
      case "readResource" ->
          client.readResource(JSON.treeToValue(order, McpSchema.ReadResourceRequest.class));
      case "getPrompt" ->
          client.getPrompt(JSON.treeToValue(order, McpSchema.GetPromptRequest.class));
      case "call" ->
          client.callTool(
              McpSchema.CallToolRequest.builder(order.get("tool").asString())
                  .arguments(McpJsonDefaults.getMapper(), order.get("arguments").toString())
                  .progressToken(order.get("id").asInt())
                  .build());
      default -> throw new IllegalArgumentException("There is no command " + order.get("do"));
    };
  }

  private static void answer(JsonNode order) {
    var line = JSON.createObjectNode().put("misfire", "answer").set("id", order.get("id"));
    try {
      line.putPOJO("result", carryOut(order));
    } catch (RuntimeException error) {
      line.put("error", describe(error));
    }
    emit(line);
  }

  private static String describe(Throwable error) {
    var fields = error instanceof McpError refusal ? " " + refusal.getJsonRpcError() : "";
    var cause = error.getCause() == null ? "" : "\nCaused by: " + describe(error.getCause());
    return error + fields + cause;
  }

  /** Puts a form to Misfire, which plays the person. */
  private static McpSchema.ElicitResult fillForm(Object form) {
    var id = LAST_ID.incrementAndGet();
    var reply = REPLIES.computeIfAbsent(id, unused -> new CompletableFuture<>());
    emit(Map.of("misfire", "question", "id", id, "form", form));
    return JSON.treeToValue(reply.join().required("result"), McpSchema.ElicitResult.class);
  }

  private static synchronized void emit(Object line) {
    System.out.writeBytes(JSON.writeValueAsBytes(line));
    System.out.println();
  }

  public static void main(String[] args) {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, error) -> {
          emit(Map.of("misfire", "crash", "error", describe(error)));
          System.exit(1);
        });
    var version = McpClient.class.getPackage().getImplementationVersion();
    var library = Map.of("name", "io.modelcontextprotocol.sdk:mcp", "version", version);
    var can = "ping reset listResources listPrompts readResource getPrompt instructions".split(" ");
    emit(Map.of("misfire", "driver", "protocol", 2, "library", library, "can", can));
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (JsonNode order : (Iterable<JsonNode>) input.lines().map(JSON::readTree)::iterator) {
      if (order.get("do").asString().equals("reply")) {
        REPLIES.remove(order.get("id").asInt()).complete(order);
      } else {
        new Thread(() -> answer(order)).start();
      }
    }
    System.exit(0);
  }
}
