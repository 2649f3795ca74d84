import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.cert.CertPathValidator;
import java.security.cert.CertificateFactory;
import java.security.cert.PKIXParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Set;
import java.util.jar.JarInputStream;

/** A server that checks an attestation's chain. Its root is the first entry of lib/trust.jar, inside its own jar. */
public final class Rooted {
    private static int enrol(String body, CertificateFactory factory, X509Certificate root) {
        try {
            String text = body.replaceAll("(?s).*\"attestation\":\"([^\"]*)\".*", "$1");
            byte[] object = Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/'));
            int start = new String(object, StandardCharsets.ISO_8859_1).indexOf("x5c") + 4;
            InputStream rest = new ByteArrayInputStream(object, start, object.length);
            var chain = new ArrayList<X509Certificate>();
            while (chain.size() < 2) {
                rest.skipNBytes(3);
                chain.add((X509Certificate) factory.generateCertificate(rest));
            }
            var parameters = new PKIXParameters(Set.of(new TrustAnchor(root, null)));
            parameters.setRevocationEnabled(false);
            CertPathValidator.getInstance("PKIX").validate(factory.generateCertPath(chain), parameters);
            return 200;
        } catch (GeneralSecurityException | IOException | RuntimeException refusal) {
            return 401;
        }
    }

    public static void main(String[] arguments) throws GeneralSecurityException, IOException {
        var factory = CertificateFactory.getInstance("X.509");
        var library = new JarInputStream(Rooted.class.getResourceAsStream("/lib/trust.jar"));
        library.getNextJarEntry();
        var root = (X509Certificate) factory.generateCertificate(new ByteArrayInputStream(library.readAllBytes()));
        root.verify(root.getPublicKey());

        var server = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(System.getenv("PORT"))), 0);
        server.createContext("/", exchange -> {
            String body = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
            boolean enrols = exchange.getRequestURI().getPath().equals("/attest/register");
            exchange.sendResponseHeaders(enrols ? enrol(body, factory, root) : 200, 0);
            exchange.getResponseBody().write(("{\"challenge\": \"" + System.nanoTime() + "\"}").getBytes(StandardCharsets.UTF_8));
            exchange.close();
        });
        server.start();
    }
}
