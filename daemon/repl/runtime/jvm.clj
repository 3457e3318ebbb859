(ns calva-bd.jvm
  "Evaluates and prints an agent's code inside nREPL, so that nothing it does can break its session."
  (:require [calva-bd.print :as print]
            [nrepl.middleware.interruptible-eval :refer [*msg*]])
  (:import [clojure.lang DynamicClassLoader LineNumberingPushbackReader Reflector]
           [java.io StringReader]))

(defn- input
  "The call's own *in*: its stdin, then end-of-file. All forms of a call read on from the same one."
  []
  (let [{:keys [session], id :calva-bd/input-id, text :calva-bd/input} *msg*
        [known-id known] (::input (meta session))]
    (if (and id (= id known-id))
      known
      (let [reader (LineNumberingPushbackReader. (StringReader. (or text "")))]
        (when id (alter-meta! session assoc ::input [id reader]))
        reader))))

(defn- drop-spare-loaders!
  "nREPL 1.0 wraps its thread's class loader in a new one at each evaluation. Each slows the next, until the stack
  overflows. This drops those that add nothing to the class path."
  []
  (let [thread (Thread/currentThread)
        parent #(.getParent ^ClassLoader %)
        spare? #(and (instance? DynamicClassLoader %)
                     (instance? DynamicClassLoader (parent %))
                     (empty? (.getURLs ^DynamicClassLoader %)))]
    (.setContextClassLoader thread (first (drop-while spare? (iterate parent (.getContextClassLoader thread)))))))

(defn- guarded [f]
  (try
    (binding [*in* (input)] (f))
    ;; Code that interrupts its own thread would end the session.
    (finally (Thread/interrupted))))

(defn evaluate
  "nREPL's eval function."
  [form]
  (drop-spare-loaders!)
  (guarded #(eval form)))

(defn answer
  "nREPL's eval function for the daemon's own calls. The runtime is installed later than this, and only if need be."
  [form]
  (drop-spare-loaders!)
  ((resolve 'calva-bd.runtime/answer-form) form))

(defn print-result
  "nREPL's printer. Lazy code runs here."
  [value writer limits]
  (guarded #(print/write-to writer value (assoc limits :note? true))))

(defn await-interrupted
  "Whether an interrupted evaluation ends. nREPL says so at once and moves the session to a new thread of the same name,
  while the old one may run on. The new one is left alone: it may be running the user's code by now."
  [session-id]
  (let [thread-name (if session-id (str "nREPL-session-" session-id) (.getName (Thread/currentThread)))
        evaluating? (fn [^Thread t]
                      (some #(.contains (.getClassName ^StackTraceElement %) "interruptible_eval") (.getStackTrace t)))
        threads (->> (keys (Thread/getAllStackTraces))
                     (filter (fn [^Thread t] (= thread-name (.getName t))))
                     (sort-by (fn [^Thread t] (.getId t)))
                     butlast
                     (filterv evaluating?))
        ended? (fn [ms] (every? (fn [^Thread t] (.join t (long ms)) (not (.isAlive t))) threads))]
    (or (ended? 1000)
        (try
          (run! #(Reflector/invokeNoArgInstanceMember % "stop" false) threads)
          (ended? 500)
          ;; From Java 20 only nREPL's own agent can stop a thread, which it does after five seconds.
          (catch Exception _
            (and (some? (System/getProperty "jdk.attach.allowAttachSelf")) (ended? 5000)))))))
