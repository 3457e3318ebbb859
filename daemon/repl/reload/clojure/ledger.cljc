(ns calva-bd.ledger
  "What this REPL holds of each of the project's namespaces. It lives here so that it outlasts the daemon.

  A namespace has an entry for each top-level form:
    :id, :label       its text's digest, and what it is about
    :file, :line      where it is now; :compiled is where it was when it was compiled
    :turn, :round     when it was evaluated; a turn is any change here, and a round is one reload
    :names, :effects  its part of the namespace's table, and what else it registered
    :reversals        functions that take back what cannot be seen as an effect
    :seen             its vars' metadata and values, by which a redefinition shows
    :stale            why it must be evaluated again, if it must"
  (:require [calva-bd.effects :as effects]
            [calva-bd.error :as error]
            [calva-bd.host :as host]
            [calva-bd.tables :as tables]
            [calva-bd.values :as values]
            [clojure.string :as string]))

(defonce ledger
  (atom {:token (str (rand-int 1e9))
         :turn 0
         :round 0
         :namespaces {}
         ;; Names that went away or changed their meaning, and those whose registrations did.
         :stamps {}
         :touched {}
         ;; Vars that the files no longer define. Running code may hold them.
         :retired {}
         ;; For each namespace, the last moment at which it was not yet there.
         :arrivals {}
         ;; The project's namespaces that tests have loaded as they ran.
         :loaded-by-tests #{}}))

(defn next-turn! []
  (:turn (swap! ledger update :turn inc)))

(defn moment []
  {:turn (next-turn!) :round (:round @ledger)})

(defn entries [n]
  (get-in @ledger [:namespaces (ns-name n) :entries] []))

(defn update-namespace! [n f & args]
  (let [turn (next-turn!)]
    (swap! ledger update-in [:namespaces (ns-name n)] #(assoc (apply f % args) :object n :revision turn))))

(defn revised [entry]
  (assoc entry :revision (next-turn!)))

(defn update-entry! [n index f & args]
  (update-namespace! n assoc-in [:entries index] (revised (apply f (get (entries n) index) args))))

(defn all-entries
  "As [namespace index entry]."
  []
  (for [{n :object :keys [entries]} (vals (:namespaces @ledger))
        [index entry] (map-indexed vector entries)]
    [n index entry]))

(def all-names
  "Stamped when a namespace gains or loses a name, for those that refer all of them."
  "(all)")

(defn stamp! [kind names]
  (when (seq names)
    (swap! ledger update kind merge (zipmap names (repeat (moment))))))

(defn qualified [n sym]
  (str n "/" sym))

(defn owned-table [n]
  (reduce #(tables/add %1 (:names %2)) host/blank-table (entries n)))

(defn unowned-table [n]
  (tables/without (host/table n) (owned-table n)))

(defn own-var?
  "Whether a var, or its name, is the project's."
  [v]
  (contains? (:namespaces @ledger) (symbol (namespace (symbol v)))))

(defn own-file? [n]
  (let [files (set (map :file (entries n)))]
    (fn [file] (some #(or (= % file) (string/ends-with? (string/replace (str file) "\\" "/") (str "/" %))) files))))

(defn scratch
  "What the namespace has that no form of its files made, apart from the vars that other files put there."
  ([n] (scratch n (unowned-table n)))
  ([n unowned]
   (let [own? (delay (own-file? n))]
     (tables/select unowned (fn [_ x] (or (not (host/own-var? n x)) (host/typed-in? x @own?)))))))

;;; Vars

(defn sighting [v]
  [(meta v) @v])

(defn- inlined? [v]
  (or (some (meta v) [:macro :const :inline :protocol]) (host/protocol? @v)))

(defn face
  "What the compiler takes from a var when it compiles a use of it."
  [v]
  (let [{:keys [arglists] :as facts} (meta v)
        hints (for [params (when (sequential? arglists) arglists) :when (vector? params)]
                (map (comp :tag meta) (cons params params)))]
    [(map (comp boolean facts) [:macro :const :inline :dynamic :private])
     (str (:tag facts))
     (filter #(some some? %) hints)]))

(defn with-names
  "Gives an entry its part of the table, and notes the state of its vars."
  [entry n names]
  (let [vars (tables/own-vars n names)
        types (keys (tables/types n names))]
    (assoc entry
           :names names
           :seen (into {} (map (juxt identity sighting)) (vals vars))
           :faces (into {} (map (fn [[sym v]] [sym (face v)])) vars)
           :defines (mapv str (concat (keys vars) types))
           :inlined (mapv str (concat (keep (fn [[sym v]] (when (inlined? v) sym)) vars) types)))))

(defn with-effects
  "Gives an entry its effects, and notes what it holds, with `value` as its result."
  [entry effects value]
  (assoc entry
         :effects effects
         :slots (mapv effects/slot effects)
         :subjects (vec (distinct (mapcat effects/subjects effects)))
         :holds (let [own (values/holds (map deref (keys (:seen entry))))
                      others (values/holds (cons value (map :new effects)))]
                  (if (or (= :resource others) (empty? (:seen entry))) others own))))

(defn see-again!
  "Accepts the present state of vars that a later form of the files has changed."
  [vars]
  (doseq [v vars
          :let [n (find-ns (symbol (namespace (symbol v))))]
          :when n
          [index entry] (map-indexed vector (entries n))
          :when (contains? (:seen entry) v)]
    (swap! ledger assoc-in [:namespaces (ns-name n) :entries index :seen v] (sighting v))))

;;; For the daemon

(defn- now []
  #?(:cljs (js/Date.now) :default (System/currentTimeMillis)))

(defn note-arrivals! []
  (swap! ledger (fn [{:keys [arrivals last-look turn round] :as state}]
                  (assoc state
                         :arrivals (into {} (map (fn [n] [n (get arrivals n last-look)])) (all-ns))
                         :last-look {:time (now) :turn turn :round round}))))

(def ^:private told [:id :label :turn :round :stale :redefined :assumed :holds :defines :inlined :slots :subjects :mutates])

(defn news
  "What has changed since the daemon's copy."
  [{:keys [token turn]}]
  (let [state @ledger
        since (if (= token (:token state)) turn -1)
        stamps (fn [kind] (for [[k stamp] (kind state) :when (> (:turn stamp) since)] (assoc stamp :key k)))]
    {:token (:token state)
     :turn (:turn state)
     :round (:round state)
     :stamps (stamps :stamps)
     :touched (stamps :touched)
     :namespaces (for [[lib {:keys [revision path layout entries]}] (:namespaces state) :when (> revision since)]
                   {:name lib
                    :path path
                    :layout layout
                    :ids (string/join " " (map :id entries))
                    :entries (for [entry entries :when (> (:revision entry) since)]
                               (into {} (remove (comp #{[]} val)) (select-keys entry told)))})}))

;;; Lines

(defn- made-by? [frame {:keys [defines compiled]}]
  (let [[from to] (:classes compiled)
        parts (set (string/split frame #"[$/.]"))]
    (or (some #(or (parts %) (parts (str (munge %)))) defines)
        (when from
          (some #(< from (parse-long (second %)) to) (re-seq #"(?:__|eval)(\d{1,15})" frame))))))

(defn current-line
  "The line in today's file for that of a stack frame. A form that has only moved is not compiled again."
  [frame file line]
  (let [frame (str frame)
        base-name #(peek (string/split (str %) #"[/\\]"))
        candidates (for [[lib {:keys [entries]}] (:namespaces @ledger)
                         :when (some #(string/starts-with? frame %) [(str lib) (string/replace (str lib) "-" "_")])
                         {:keys [compiled] :as entry} entries
                         :when (and line compiled (<= (:line compiled) line (:end compiled))
                                    (= (base-name file) (base-name (:file entry))))]
                     entry)
        entry (or (first (filter #(made-by? frame %) candidates))
                  (first (sort-by :turn candidates)))]
    (if entry (+ line (- (:line entry) (:line (:compiled entry)))) line)))

(reset! error/current-line current-line)
