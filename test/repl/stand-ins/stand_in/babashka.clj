(ns stand-in.babashka
  "Stands in for Babashka, which CI cannot install. Clojure evaluates the code, and the server behaves as Babashka's was
  seen to: a thread and a *1 for each connection, no interrupt or stdin, one printer, and no port file."
  (:require [clojure.pprint :as pprint]
            [clojure.walk :as walk]
            [nrepl.bencode :as bencode])
  (:import [clojure.lang LineNumberingPushbackReader]
           [java.io BufferedOutputStream EOFException PushbackInputStream StringReader]
           [java.net InetAddress ServerSocket]))

(intern (create-ns 'sci.core) 'stacktrace (constantly nil))
(intern (create-ns 'babashka.classpath) 'get-classpath (constantly "src"))

(defn- printed [value {printer "nrepl.middleware.print/print", options "nrepl.middleware.print/options"}]
  (if (= printer "cider.nrepl.pprint/pprint")
    (binding [*print-length* (get options "length"), *print-level* (get options "level")]
      (with-out-str (pprint/write value)))
    (pr-str value)))

(defn- evaluate [{:strs [op code file ns] :as msg} send!]
  (let [load? (= op "load-file")
        reader (LineNumberingPushbackReader. (StringReader. (if load? file code)))]
    (try
      (binding [*ns* (create-ns (symbol (or ns "user")))
                *out* (PrintWriter-on #(send! {"out" %}) nil)]
        (loop [value nil]
          (let [form (read {:read-cond :allow :features #{:bb} :eof reader} reader)]
            (if (identical? form reader)
              (when load? (send! {"value" (printed value msg)}))
              (let [value (eval form)]
                (flush)
                (when-not load?
                  (set! *3 *2) (set! *2 *1) (set! *1 value)
                  (send! {"ns" (str *ns*) "value" (printed value msg)}))
                (recur value))))))
      (catch Throwable e
        (set! *e e)
        (send! {"err" (str (.getName (class e)) ": " (ex-message e) " user REPL:1:1\n")})
        (send! {"ex" (str (class e)) "status" ["eval-error"]})))))

(defn- serve [socket]
  (let [in (PushbackInputStream. (.getInputStream socket))
        out (BufferedOutputStream. (.getOutputStream socket))]
    (binding [*1 nil, *2 nil, *3 nil, *e nil]
      (while true
        (let [msg (walk/postwalk #(if (bytes? %) (String. ^bytes % "UTF-8") %) (bencode/read-bencode in))
              send! #(doto out (bencode/write-bencode (assoc % "id" (msg "id"))) .flush)]
          (case (msg "op")
            "describe" (send! {"ops" (zipmap ["clone" "close" "describe" "eval" "load-file"] (repeat {}))
                               "versions" {"babashka.nrepl" "0.0.6"}})
            "clone" (send! {"new-session" (str (java.util.UUID/randomUUID))})
            ("eval" "load-file") (evaluate msg send!)
            nil)
          (send! {"status" ["done"]}))))))

(defn -main [_command port]
  (let [server (ServerSocket. (Integer/parseInt port) 0 (InetAddress/getLoopbackAddress))]
    (println "Started nREPL server at" (str "127.0.0.1:" port))
    (while true
      (let [socket (.accept server)]
        (.start (Thread. #(try (serve socket) (catch EOFException _))))))))
