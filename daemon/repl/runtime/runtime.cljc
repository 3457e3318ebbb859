(ns calva-bd.runtime
  "Answers the daemon's calls. An answer is a string that holds a mark and then EDN: {:value …}, or {:thrown …}."
  (:require [calva-bd.error :as error]
            [calva-bd.history :as history]))

(def ^:private mark "calva-bd.query")

(defn- edn [data]
  (binding [*print-length* nil, *print-level* nil, *print-meta* false, *print-readably* true, *print-dup* false
            *print-namespace-maps* false]
    (pr-str data)))

(defn- reply [data history]
  (history/printed-as (edn (str mark (edn data))) history))

;;; Events

(def ^:dynamic *send-event* nil)

;; For threads and callbacks that the binding does not reach.
(defonce ^:private newest-sender (atom nil))

(defn emit!
  "Sends data to the daemon while a call runs."
  [data]
  (when-let [send-event (or *send-event* @newest-sender)]
    (send-event data))
  nil)

(defn- printing-sender
  "Writes each event as a marked line, to where output goes now."
  []
  (let [line (fn [data] (str mark " " (edn data) "\n"))
        out #?(:cljs *print-fn* :default *out*)]
    (fn [data]
      #?(:cljs (out (line data))
         :default (doto ^java.io.Writer out (.flush) (.write ^String (line data)) (.flush))))))

;;; Calls

(defn- outcome-of [f send-event]
  (reset! newest-sender send-event)
  (try
    {:value (binding [*send-event* send-event] (f))}
    (catch #?(:org.babashka/nbb ^:sci/error js/Error :cljs :default :bb ^:sci/error Throwable :clj Throwable) e
      {:thrown (error/describe e)})))

#?(:cljs
   (defn- settled
     "A promise of the outcome, once a promise in it has settled."
     [{:keys [value] :as outcome}]
     (if (instance? js/Promise value)
       (.then value (fn [value] {:value value}) (fn [e] {:thrown (error/describe e)}))
       (js/Promise.resolve outcome))))

#?(:org.babashka/nbb
   (do
     (defonce ^:private give-up (atom nil))

     (defn abandon!
       "Makes a call that waits for a promise answer now."
       []
       (when-let [resolve-call @give-up] (resolve-call {:pending true}))
       (reply {} (history/current)))

     (defn answer [f]
       (let [before (history/current)
             abandoned (js/Promise. (fn [resolve-call] (reset! give-up resolve-call)))]
         (-> (js/Promise.race #js [(settled (outcome-of f (printing-sender))) abandoned])
             (.then #(reply % before))))))

   ;; A compiled REPL does not wait for a promise, and drops output between evaluations. So the daemon polls.
   :cljs
   (do
     (defonce ^:private newest-call (atom nil))

     (defn poll []
       (let [call @newest-call
             {:keys [outcome events]} @call]
         (swap! call assoc :events [])
         (reply (assoc outcome :events events) (history/current))))

     (defn answer [f]
       (let [call (reset! newest-call (atom {:outcome {:pending true} :events []}))
             finish! #(swap! call assoc :outcome %)
             outcome (outcome-of f #(swap! call update :events conj %))]
         (if (instance? js/Promise (:value outcome))
           (.then (settled outcome) finish!)
           (finish! outcome))
         (poll))))

   :default
   (defn answer [f]
     (let [outcome (with-in-str "" (outcome-of f (printing-sender)))]
       ;; Code that interrupts its own thread would end the session.
       (Thread/interrupted)
       (reply outcome (history/current)))))

#?(:bb nil
   :cljs nil
   :clj
   (defn answer-form
     "Answers a call. One with only quoted arguments is not compiled, so they may be of any size."
     [form]
     (let [[head & args] (when (seq? form) form)
           called (when (qualified-symbol? head) (resolve head))
           quoted? #(and (seq? %) (= 'quote (first %)))]
       (answer #(if (and (var? called) (not (:macro (meta called))) (every? quoted? args))
                  (apply called (map second args))
                  (eval form))))))
